// A model's scores for a whole file, held in memory.
#pragma once

#include "fitting/model.hpp"
#include "tables/batch_reader.hpp"

namespace propense::detail {

struct ScoredFile {
  tables::Dataset data;  // without its features
  fitting::Prediction scores;
};

ScoredFile score_file(const fitting::Model& model, const tables::DataSpec& spec,
                      runtime::ThreadPool& pool,
                      const std::function<void(const tables::BatchReader::Batch&)>& visit = {});

// How many of the population each row stands for.
std::vector<double> counts_of(const tables::Dataset& data, const tables::DataSpec& spec);

// Figures of a file without the model's column of weights are not the population's.
void warn_of_lost_weights(tables::Dataset& data, const tables::DataSpec& spec);

// Scoring does without the label and the id, so the reader lets those of the model be absent.
void require_column(bool is_there, const tables::DataSpec& spec, const std::string& name,
                    std::string_view option);

}  // namespace propense::detail
