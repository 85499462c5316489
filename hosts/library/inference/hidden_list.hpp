// The rows to check next.
#pragma once

#include "fitting/fit.hpp"
#include "inference/reasons.hpp"

namespace propense::inference {

struct HiddenList {
  static constexpr std::size_t reasons_in_a_row = 3;

  // Every unlabeled row without an answer, likeliest first.
  std::vector<std::int64_t> open{};
  // These are for the first `top` of them, which are listed.
  std::vector<std::int64_t> ranks{};  // as in scores.csv, where rows with an answer have one too
  std::vector<Reasons> reasons{};

  std::size_t size() const { return ranks.size(); }
};

// If the model cannot score the rows that reasons need, the list has none, and a warning says why.
HiddenList list_hidden(const fitting::Fit& fit, std::vector<std::string>& warnings);

}  // namespace propense::inference
