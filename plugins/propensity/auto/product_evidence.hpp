// P(s=1) = sigma(beta.a) sigma(gamma.b) under independent normal priors: the mode, and the marginal
// likelihood by Laplace's approximation. The first entry of a and of b is 1.
#pragma once

#include <optional>

#include "linear_terms.hpp"
#include "propense/numerics/convergence.hpp"

namespace propense::stack {

struct ProductProblem {
  const arma::mat& a;  // one column a sample
  const FitInput& data;
  const LinearTerms& terms;  // turns the features into b
  arma::vec prior_mean;      // of beta, then gamma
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

}  // namespace propense::stack
