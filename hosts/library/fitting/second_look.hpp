// A second look is one more draw, among the rows that have an answer, and its own answers are
// final. With y the first answer, y' the second, and g how often the second looks found a positive
// behind such a first answer, a row's class is taken to be
//
//     g + (y' - g) / chance    if it was looked at again, and else g.
//
// That is unbiased whoever gave the first answers, and however they err.
#pragma once

#include <optional>

#include "fitting/draws.hpp"

namespace propense::fitting {

struct SecondLook {
  struct Row {
    std::int64_t row = 0;
    double y = 0;
    double variance = 0;
    bool was_yes = false;  // at first
  };
  std::vector<Row> rows{};  // all that have an answer
  std::int64_t answered_twice = 0;
  double kappa = 0;  // Cohen's, as it would be had every answered row been looked at again
};

// Empty if no row was answered twice.
std::optional<SecondLook> second_look_at(const Draws& draws);

}  // namespace propense::fitting
