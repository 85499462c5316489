// Moving an intercept. This header needs neither Armadillo nor a library.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace propense::numerics {

// The shift at which sigmoid(z + shift) has the weighted `mean`. No weights mean equal ones. By
// Newton's method, kept inside a shrinking bracket.
inline double shift_to_mean(std::span<const double> z, std::span<const double> weight,
                            double mean) {
  std::vector<double> odds_against;
  odds_against.reserve(z.size());
  for (const double value : z) odds_against.push_back(std::exp(std::clamp(-value, -300.0, 300.0)));
  double low = -100;
  double high = 100;
  double shift = 0;
  for (int step = 0; step < 200; ++step) {
    const double factor = std::exp(-shift);
    double excess = 0;
    double slope = 0;
    for (std::size_t i = 0; i < z.size(); ++i) {
      const double mass = weight.empty() ? 1 : weight[i];
      const double p = 1 / (1 + factor * odds_against[i]);
      excess += mass * (p - mean);
      slope += mass * p * (1 - p);
    }
    const double next = shift - excess / slope;
    if (std::abs(next - shift) < 1e-7) return next;
    (excess > 0 ? high : low) = shift;
    shift = next > low && next < high ? next : (low + high) / 2;
  }
  return shift;
}

}  // namespace propense::numerics
