// Small formulas on columns of probabilities and scores.
#pragma once

#include <algorithm>
#include <armadillo>
#include <cmath>

#include "numerics/kernels.hpp"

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

// With linear interpolation between order statistics, as NumPy's default.
inline double quantile(arma::vec values, double level) {
  if (values.is_empty()) throw std::logic_error("the quantile of no values");
  const double position = level * static_cast<double>(values.n_elem - 1);
  double* below = values.begin() + static_cast<arma::uword>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return *below + (position - std::floor(position)) * (above - *below);
}

}  // namespace propense::numerics
