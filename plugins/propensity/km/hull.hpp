// The distance, in a kernel's feature space, from a signed mixture of the rows to their convex
// hull.
#pragma once

#include "propense/sdk/context.hpp"

namespace propense::km {

// Minimises (v - u)' K (v - u) over the distributions v, by moving mass between two rows at a time.
// The pair is chosen by its second-order gain (Fan, Chen and Lin 2005). Each call goes on from the
// last one's answer.
class Hull {
 public:
  // Borrows the kernel, whose diagonal must be 1. `start` is a distribution.
  Hull(const arma::mat& kernel, arma::vec start) : kernel_(kernel), nearest_(std::move(start)) {}

  // Stops when the distance is within `tolerance` of the least, or a sweep gains far less than
  // that.
  double distance(const Context& context, const arma::vec& u, double tolerance) {
    arma::vec slope = kernel_ * (nearest_ - u);  // half the gradient
    double distance = arma::datum::inf;
    for (arma::uword sweep = 0; sweep < most_sweeps; ++sweep) {
      context.check_cancelled();
      // By convexity the hull lies beyond a plane that is gap / d nearer to u than the answer d.
      const double gap = arma::dot(nearest_, slope) - slope.min();
      const double before = distance;
      distance = std::sqrt(std::max(0.0, arma::dot(nearest_ - u, slope)));
      if (gap <= tolerance * distance || before - distance <= tolerance / 20) break;
      for (arma::uword step = 0; step < steps_per_sweep; ++step) move_mass(slope);
    }
    return distance;
  }

 private:
  static constexpr arma::uword steps_per_sweep = 100;
  static constexpr arma::uword most_sweeps = 200;

  void move_mass(arma::vec& slope) {
    const arma::uword to = slope.index_min();
    const double* similarity = kernel_.colptr(to);
    const auto curvature = [&](arma::uword i) { return 2 - 2 * similarity[i] + 1e-12; };
    arma::uword from = to;
    double best_gain = 0;
    for (arma::uword i = 0; i < slope.n_elem; ++i) {
      const double drop = slope[i] - slope[to];
      if (drop * drop <= best_gain * curvature(i) || nearest_[i] <= 0) continue;
      best_gain = drop * drop / curvature(i);
      from = i;
    }
    const double mass = std::min(nearest_[from], (slope[from] - slope[to]) / curvature(from));
    nearest_[from] -= mass;
    nearest_[to] += mass;
    slope += mass * (kernel_.col(to) - kernel_.col(from));
  }

  const arma::mat& kernel_;
  arma::vec nearest_;
};

}  // namespace propense::km
