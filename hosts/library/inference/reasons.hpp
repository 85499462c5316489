// Why a row scores as it does, for any method: only the model's predictions are used.
//
// The odds of being a hidden positive are y (1 - e) / (1 - y), so
//
//     logit p_hidden = logit y + log(1 - e).
//
// A column's effect is how far that falls when the column alone is set to a typical value. The
// first term's part of the fall is "looks positive", and the second's is "would be overlooked".
#pragma once

#include <array>
#include <string>
#include <vector>

#include "inference/typical_row.hpp"

namespace propense::inference {

struct Reason {
  std::string cell;  // "age = 71 (typically 48)"
  double on_class = 0, on_labeling = 0;

  double effect() const { return on_class + on_labeling; }
  // One at least is true: a part counts from a third of the effect.
  bool looks_positive() const { return 3 * on_class >= effect(); }
  bool is_overlooked() const { return 3 * on_labeling >= effect(); }
  // "insured = no: would be overlooked"
  std::string text() const;
};
using Reasons = std::vector<Reason>;

class Explainer {
 public:
  // Keeps a reference to the model.
  Explainer(const fitting::Model& model, std::size_t most_reasons);

  // For each row, the strongest first. A row that nothing raises has none.
  std::vector<Reasons> explain(const runtime::Matrix& x);

 private:
  void measure_slopes(const runtime::Matrix& x);
  void keep_promising(std::vector<Swap>& swaps) const;
  Reasons chosen(const std::vector<Swap>& swaps, const fitting::Prediction& scores,
                 std::int64_t first) const;

  const fitting::Model& model_;
  TypicalRow typical_;
  std::size_t most_reasons_, most_swaps_;
  // Of logit p_hidden at the typical row, by encoded column: downwards, and upwards.
  std::vector<std::array<double, 2>> slopes_;
  std::vector<bool> has_slopes_;
  std::vector<bool> is_wanted_;  // by column; of very many, those that tell the classes apart
};

}  // namespace propense::inference
