// What the jobs share that score a table with a model.
#pragma once

#include "api/handles.hpp"
#include "inference/reasons.hpp"

namespace propense::api {

// How to read a new table for `model`: with its columns' roles, and the `data` in `settings`, which
// may also have `other_keys`.
tables::DataSpec scoring_spec(const fitting::Model& model, const propense_settings& settings,
                              const propense_table* table,
                              std::vector<std::string> other_keys = {});

void append(fitting::Prediction& all, const fitting::Prediction& more);

// How many of the population each row stands for. Throws InputError if the weights are absent.
std::vector<double> counts_of(const tables::Dataset& data, const tables::DataSpec& spec);

// Up to so many reasons a row as the setting `reasons` asks for.
class Reasoner {
 public:
  Reasoner(const fitting::Model& model, const runtime::Config& settings);

  std::size_t count() const { return count_; }
  // Empty if none were asked for.
  std::vector<inference::Reasons> of(const runtime::Matrix& x) {
    return explainer_ ? explainer_->explain(x) : std::vector<inference::Reasons>();
  }

 private:
  std::size_t count_ = 0;
  std::optional<inference::Explainer> explainer_;
};

// The JSON and the columns of propense_predict.
void give_notices(propense_result& result, std::int64_t rows, const Notices& notices);
void give_scores(propense_result& result, fitting::Prediction scores,
                 const std::vector<inference::Reasons>& reasons, std::size_t reason_count);

}  // namespace propense::api
