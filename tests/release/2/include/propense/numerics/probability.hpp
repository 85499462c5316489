// Small formulas on columns of probabilities and scores.
#pragma once

#include <algorithm>
#include <armadillo>
#include <cmath>

#include "propense/numerics/kernels.hpp"
#include "propense/numerics/shift.hpp"

namespace propense::numerics {

// How near to 0 and 1 a probability may come before its logarithm is taken.
inline constexpr double probability_margin = 1e-15;

inline double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

inline double logit(double p) {
  p = std::clamp(p, probability_margin, 1 - probability_margin);
  return std::log(p / (1 - p));
}

inline arma::vec sigmoid(arma::vec z) {
  kernels::sigmoid_in_place(z.memptr(), z.n_elem);
  return z;
}

// log(max(p, margin)).
inline arma::vec log_probability(arma::vec p) {
  for (double& value : p) value = std::max(value, probability_margin);
  kernels::log_in_place(p.memptr(), p.n_elem);
  return p;
}

inline arma::vec logit(const arma::vec& p) { return log_probability(p) - log_probability(1 - p); }

inline double weighted_mean(const arma::vec& values, const arma::vec& weight) {
  return arma::dot(values, weight) / arma::accu(weight);
}

inline double shift_to_mean(const arma::vec& z, const arma::vec& weight, double mean) {
  return shift_to_mean(std::span(z.begin(), z.end()), std::span(weight.begin(), weight.end()),
                       mean);
}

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
