// Expectation maximisation with the class as the missing value.
#pragma once

#include <functional>

#include "propense/numerics/convergence.hpp"
#include "propense/numerics/latent_class.hpp"

namespace propense::common {

using numerics::Expectation;

// An M-step on the posterior, and the E-step after it. Unless `exact`, any improvement will do.
using EmRound = std::function<Expectation(const arma::vec& posterior, bool exact)>;

struct EmOptions {
  std::int64_t max_iterations = 1000;  // rounds, those of the acceleration included
  double tolerance = 1e-9;             // the least gain, as a share of max(1, |objective|)
  bool accelerate = false;
};

// Repeats `round` while the objective falls. The result describes the round that ran last.
numerics::Convergence expectation_maximisation(const Context& context, Expectation start,
                                               const EmRound& round, const EmOptions& options);

}  // namespace propense::common
