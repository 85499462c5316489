// A model's scores for a whole file, held in memory.
#pragma once

#include "fitting/model.hpp"
#include "tables/dataset.hpp"

namespace propense::detail {

struct ScoredFile {
  tables::Dataset data;  // without its features
  fitting::Prediction scores;
};

ScoredFile score_file(const fitting::Model& model, const tables::DataSpec& spec,
                      runtime::ThreadPool& pool);

// Scoring does without the label and the id, so the reader lets those of the model be absent.
void require_column(bool is_there, const tables::DataSpec& spec, const std::string& name,
                    std::string_view option);

}  // namespace propense::detail
