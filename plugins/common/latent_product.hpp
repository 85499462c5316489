// A binary target that is the product of two hidden coins, which come up with the chances `first`
// and `second`. A target of 1 shows both coins; a target of 0 leaves the first one in doubt.
#pragma once

#include <functional>

#include "numerics/convergence.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense::common {

// Where the first coin's mean is known, as FitInput::prevalence, the odds of every doubtful coin
// are multiplied by the one factor that makes the posterior agree. This is the nearest posterior
// that does (posterior regularisation; Ganchev et al. 2010), and EM stays monotone with it.
struct Tilt {
  double odds_factor = 1;
  double loss = 0;  // to be added to -sum weight log(tilted likelihood)
};
Tilt tilt_to_known_mean(const FitInput& data, const arma::vec& first, const arma::vec& second);

struct Imputation {
  arma::vec posterior;  // of the first coin: 1, or first (1 - second) / (1 - first second)
  double objective;     // the negative log likelihood, and the penalty
};

// The E-step.
Imputation impute_first_coin(const Context& context, const FitInput& data, const arma::vec& first,
                             const arma::vec& second, double penalty = 0);

// An M-step on the posterior, and the E-step after it. Unless `exact`, any improvement will do.
using EmRound = std::function<Imputation(const arma::vec& posterior, bool exact)>;

struct EmOptions {
  std::int64_t max_iterations = 1000;  // rounds, those of the acceleration included
  double tolerance = 1e-9;             // the least gain, as a share of max(1, |objective|)
  bool accelerate = false;
};

// Repeats `round` while the objective falls. The result describes the round that ran last.
numerics::Convergence expectation_maximisation(const Context& context, Imputation start,
                                               const EmRound& round, const EmOptions& options);

}  // namespace propense::common
