// Judging a classifier with true classes, or without them.
#pragma once

#include <span>
#include <vector>

namespace propense::inference {

// Smaller propensities are raised to this, so that no one row decides.
inline constexpr double least_propensity = 0.01;

// s/e: how many positives each row stands for. Its expectation given x is y(x) (Bekker, Robberechts
// and Davis 2019), so it can take the place of the true class. No propensities mean all 1.
std::vector<double> label_weights(std::span<const double> labels,
                                  std::span<const double> propensity,
                                  double floor = least_propensity);

// Each is in [0, 1], or NaN where it is undefined.
struct Quality {
  double accuracy, precision, recall, f1, auc;
  bool was_clipped;  // to that range
};

// A score above one half calls a row positive. `positive` holds true classes or label weights,
// times the row's count in `whole`, which is 1 if there are none.
Quality judge(std::span<const double> scores, std::span<const double> positive,
              std::span<const double> whole = {});
// The same, but not clipped to that range.
Quality measure(std::span<const double> scores, std::span<const double> positive,
                std::span<const double> whole);

}  // namespace propense::inference
