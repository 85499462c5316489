// The second stage: h = sigma(beta.a) sigma(gamma.b), with independent normal priors, by Laplace's
// approximation. The first entry of a and of b is 1.
#pragma once

#include <optional>

#include "model/terms.hpp"
#include "numerics/convergence.hpp"

namespace propense::plateau {

struct ProductProblem {
  const arma::mat& a;  // one column a sample
  const Features& x;
  const Terms& terms;  // turns x into b
  const arma::vec& s;
  arma::vec prior_mean;  // of beta, then gamma
  arma::vec prior_deviation;
  std::optional<double> prevalence;  // what the mean of sigma(beta.a) is held to
};

struct ProductFit {
  arma::vec beta;
  arma::vec gamma;
  arma::mat beta_covariance;
  double log_evidence = 0;
  numerics::Convergence end;
};

// `start` is beta, then gamma.
ProductFit fit_product(const Context& context, const ProductProblem& problem,
                       const arma::vec& start);

}  // namespace propense::plateau
