// A model's scores for a whole file, held in memory.
#pragma once

#include "pipeline/model.hpp"
#include "table/dataset.hpp"

namespace propense::detail {

struct ScoredFile {
  table::Dataset data;  // without its features
  runtime::Prediction scores;
};

ScoredFile score_file(const pipeline::Model& model, const table::DataSpec& spec,
                      runtime::ThreadPool& pool);

// Scoring does without the label and the id, so the reader lets those of the model be absent.
void require_column(bool is_there, const table::DataSpec& spec, const std::string& name,
                    std::string_view option);

}  // namespace propense::detail
