#pragma once

#include "propense/numerics/minimiser.hpp"
#include "propense/sdk/features.hpp"

namespace propense::numerics {

// l2/2 |slopes|^2 + l1 |slopes|_1. The intercept, which comes last, is free.
struct Penalty {
  double l2 = 1;
  double l1 = 0;

  double operator()(const arma::vec& coefficients) const;
};

// Logistic regression: minimises sum weight (log(1 + e^z) - target z) + penalty, which is convex
// for any target >= 0.
class LogisticFit {
 public:
  // Goes on from the previous fit, if there was one. `weight` has one entry a row.
  Convergence fit(const Context& context, const Features& x, const arma::vec& target,
                  const arma::vec& weight, const Penalty& penalty,
                  const MinimiserOptions& options = {});

  // The slopes, then the intercept.
  arma::vec coefficients;

 private:
  Minimiser minimiser_;
};

// The objective that LogisticFit minimises. It borrows its arguments.
Objective logistic_objective(const Context& context, const Features& x, const arma::vec& target,
                             const arma::vec& weight, const Penalty& penalty);

}  // namespace propense::numerics
