// For learners that need the prevalence pi, and take it from the user or from an estimator.
#pragma once

#include "propense/errors.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense::common {

struct Shares {
  double labeled;     // P(s=1)
  double prevalence;  // P(y=1)
};

// The prevalence is the known one, or else the mean of s/e: a labeled row stands for 1/e positives.
inline Shares shares_of(const FitInput& data) {
  const double labeled = numerics::weighted_mean(data.target, data.weight);
  if (labeled == 0) throw InputError("there is no labeled row to learn from");
  if (data.prevalence) return {labeled, *data.prevalence};
  const arma::vec e = arma::clamp(data.propensity, numerics::probability_margin, 1);
  return {labeled, std::min(1.0, numerics::weighted_mean(data.target / e, data.weight))};
}

}  // namespace propense::common
