// Choosing the kernel and the inducing points.
#pragma once

#include "laplace.hpp"

namespace propense::gp {

struct Tuning {
  bool variance = true;
  bool length_scales = true;
  double typical_distance = 1;
  double enough = 0;  // stop when a step promises less than this in log marginal likelihood
  std::int64_t max_iterations = 0;
  arma::mat curvature{};  // optional: from evidence_curvature of a cheaper model
};

// Maximises the approximate marginal likelihood over the parameters that `tuning` frees.
numerics::Convergence tune(const Context& context, Laplace& laplace, KernelParameters& kernel,
                           const Tuning& tuning);

// The negative Hessian of the log marginal likelihood in log variance and the one log length scale,
// by differences of gradients, and made positive definite.
arma::mat evidence_curvature(Laplace& laplace, const KernelParameters& kernel);

// The root mean squared distance between two rows; 1 if they are all the same.
double typical_distance(const FitInput& data);

// At most `count` k-means centres, one in each column.
arma::mat inducing_points(const Context& context, const Features& x, arma::uword count);

}  // namespace propense::gp
