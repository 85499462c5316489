// The known model that these tests simulate from.
#pragma once

#include <algorithm>
#include <cmath>

#include "fitting/method.hpp"
#include "support/samples.hpp"

namespace propense::testing {

inline const double blank = std::nan("");

inline double class_posterior(std::span<const double> x) { return sigmoid(3 * x[0] - 0.5); }
inline double biased(std::span<const double> x) { return sigmoid(1.5 * x[1]); }

inline fitting::Prediction prediction(const Column& y, const Column& e) {
  fitting::Prediction scores{y, e, y};
  std::ranges::transform(y, e, scores.p_hidden.begin(), fitting::hidden_probability);
  return scores;
}

}  // namespace propense::testing
