// What the labels say of the hidden class, given y(x) and e(x).
#pragma once

#include "propense/sdk/context.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense::numerics {

// Where the prevalence is known, every unlabeled row's odds of being positive are multiplied by the
// one factor that makes the posterior agree with it. This is the nearest posterior that does
// (posterior regularisation; Ganchev et al. 2010), and EM stays monotone with it.
struct Tilt {
  double odds_factor = 1;
  double loss = 0;  // to be added to -sum weight log(tilted likelihood)
};
Tilt tilt_to_known_prevalence(const FitInput& data, const arma::vec& y, const arma::vec& e);

struct Expectation {
  arma::vec posterior;  // P(y=1 | s, x) = s + (1 - s) y (1 - e) / (1 - y e)
  double objective;     // the negative log likelihood of the labels, and the penalty
};

Expectation e_step(const Context& context, const FitInput& data, const arma::vec& y,
                   const arma::vec& e, double penalty = 0);

}  // namespace propense::numerics
