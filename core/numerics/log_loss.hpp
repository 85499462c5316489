#pragma once

#include <armadillo>

#include "numerics/kernels.hpp"

namespace propense::numerics {

// Returns sum weight (log(1 + e^z) - target z), and replaces the log odds z by its derivatives.
inline double log_loss_and_slopes(arma::vec& z, const arma::vec& target, const arma::vec& weight) {
  if (target.n_elem != z.n_elem || weight.n_elem != z.n_elem) {
    throw std::logic_error("a log loss needs one target and one weight for each score");
  }
  arma::vec curvature(z.n_elem, arma::fill::none);
  return kernels::log_loss(z.memptr(), target.memptr(), weight.memptr(), z.n_elem,
                           curvature.memptr());
}

inline double summed_log_loss(arma::vec z, const arma::vec& target, const arma::vec& weight) {
  return log_loss_and_slopes(z, target, weight);
}

}  // namespace propense::numerics
