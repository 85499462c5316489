// AlphaMax (Jain, White, Trosset and Radivojac 2016): the positive share of the unlabeled rows.
//
// Suppose that the share is a. The best likelihood of the two samples' score histograms is the same
// for every a up to the true one, and falls beyond it. The estimate is the knee of that curve.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "propense/numerics/tails.hpp"

namespace propense::alphamax {

// The shares of the labeled and of the unlabeled rows in one bin.
struct Bin {
  double v = 0;
  double w = 0;
};

// Scott's rule, on the labeled rows.
inline double bin_width(const std::vector<numerics::Tail>& tails) {
  const double total = tails.back().component;
  double mean = 0;
  double square = 0;
  double above = 0;
  for (const auto& tail : tails) {
    const double share = (tail.component - above) / total;
    mean += share * tail.score;
    square += share * tail.score * tail.score;
    above = tail.component;
  }
  return std::max(1e-9, 3.49 * std::sqrt(std::max(0.0, square - mean * mean)) / std::cbrt(total));
}

// A bin without unlabeled rows would rule out every a, so it is joined to its neighbour. Bins
// without labeled rows all act alike, and are pooled in the first.
inline std::vector<Bin> histogram(const std::vector<numerics::Tail>& tails) {
  const double width = bin_width(tails);
  const auto position = [&](std::size_t k) { return std::floor(tails[k].score / width); };
  const numerics::Tail& totals = tails.back();
  std::vector<Bin> bins(1);
  numerics::Tail above{};
  for (std::size_t k = 0; k < tails.size(); ++k) {
    const Bin bin{(tails[k].component - above.component) / totals.component,
                  (tails[k].mixture - above.mixture) / totals.mixture};
    if (k + 1 < tails.size() && (bin.w == 0 || position(k + 1) == position(k))) continue;
    Bin& home = bin.v == 0 ? bins.front() : bin.w == 0 ? bins.back() : bins.emplace_back();
    home = {home.v + bin.v, home.w + bin.w};
    above = tails[k];
  }
  std::erase_if(bins, [](const Bin& bin) { return bin.w == 0; });
  return bins;
}

// The maximum of sum v log(u/a) + sum w log(a v + w - u), over the positive parts 0 <= u <= w of
// the bins with sum u = a. With a multiplier for that sum, each u is the root of a quadratic.
inline double best_likelihood(const std::vector<Bin>& bins, double a) {
  const auto positive_part = [a](const Bin& bin, double multiplier) {
    const double mass = a * bin.v + bin.w;
    const double b = multiplier * mass + bin.v + bin.w;
    const double root = std::sqrt(std::max(0.0, b * b - 4 * multiplier * bin.v * mass));
    return std::min(bin.w, b > 0 ? 2 * bin.v * mass / (b + root) : (b - root) / (2 * multiplier));
  };
  double low = -20;  // the multiplier is the sinh of these
  double high = 20;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (low + high) / 2;
    const double multiplier = std::sinh(middle);
    double sum = 0;
    for (const Bin& bin : bins) sum += positive_part(bin, multiplier);
    (sum > a ? low : high) = middle;
  }
  double likelihood = 0;
  for (const Bin& bin : bins) {
    const double u = positive_part(bin, std::sinh(high));
    if (bin.v > 0) likelihood += bin.v * std::log(u / a);
    likelihood += bin.w * std::log(a * bin.v + bin.w - u);
  }
  return likelihood;
}

inline double positive_share(const std::vector<numerics::Tail>& tails) {
  constexpr int steps = 500;          // from a = 0 to a = 1
  constexpr int window = steps / 10;  // on either side of a knee
  constexpr int last = steps * 99 / 100;
  const auto bins = histogram(tails);

  // The negated likelihood, less its least value. So that a knee may lie near 1, the curve goes on
  // from there as log a: no bin has more to give.
  arma::vec loss(steps + window + 1);
  for (int k = 1; k <= steps + window; ++k) {
    const double a = static_cast<double>(k) / steps;
    loss[k] = k <= last ? -best_likelihood(bins, a) : loss[last] + std::max(0.0, std::log(a));
  }
  for (int k = steps; k > 0; --k) loss[k] = std::min(loss[k], loss[k + 1]);
  loss[0] = loss[1];
  loss -= loss.min();

  int knee = 1;
  double sharpest = -arma::datum::inf;
  for (int k = 1; k <= steps; ++k) {
    const int reach = std::min(window, k);  // so that a knee may lie near 0
    const double bend = (loss[k + reach] - loss[k]) - (loss[k] - loss[k - reach]);
    const double left_median = loss[k - (reach + 1) / 2];  // since the curve never falls
    const double sharpness = bend / (left_median + 0.01 * loss.back());
    if (sharpness <= sharpest) continue;
    sharpest = sharpness;
    knee = k;
  }
  return static_cast<double>(knee) / steps;
}

}  // namespace propense::alphamax
