// A correction of a model's scores by rows whose class is known.
#pragma once

#include <limits>
#include <vector>

#include "fitting/method.hpp"

namespace propense::fitting {

// The labels show h = y e, and checked rows p_hidden, without any assumption. The rest follows:
// y = h + (1 - h) p_hidden and e = h / y.
struct Calibration {
  static constexpr std::size_t score_terms = 3;

  // Each gives log odds from an intercept, the log odds of the model's p_hidden and of its h, and
  // then perhaps each encoded column. As they start, they change nothing.
  std::vector<double> of_hidden{0, 1, 0};
  std::vector<double> of_label{0, 0, 1};
  double largest_value = std::numeric_limits<double>::max();  // of a column, so that none decides

  double log_odds(const std::vector<double>& coefficients, const runtime::Matrix& x,
                  const Prediction& scores, std::int64_t row) const;
  void apply(const runtime::Matrix& x, Prediction& scores) const;
};

struct Example {
  std::int64_t row = 0;
  double target = 0;
  double weight = 1;
};

struct Lesson {
  std::vector<double> coefficients;
  // For each example, how far its log odds would be lower had it been left out.
  std::vector<double> own_pull;
};

inline constexpr double largest_taught_value = 6;

// Bayesian logistic regression of the targets on a Calibration's terms, under a normal prior that
// is centred on `start`. Several widths of the columns' prior are weighed by their evidence.
Lesson learn_correction(const runtime::Matrix& x, const Prediction& scores,
                        const std::vector<Example>& examples, const std::vector<double>& start,
                        double intercept_deviation);

}  // namespace propense::fitting
