// The ratio of the densities of one score among the labeled and the unlabeled rows.
#pragma once

#include <algorithm>

#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"

namespace propense::dedpul {

// `count` evenly spaced quantiles, in ascending order. They stand for a weighted sample of any
// size.
inline arma::vec even_quantiles(const arma::vec& values, const arma::vec& weight,
                                arma::uword count) {
  const arma::uvec counted = arma::find(weight);
  const arma::uvec order = counted(arma::sort_index(values(counted)));
  const arma::vec running = arma::cumsum(weight(order));
  arma::vec quantiles(count);
  for (arma::uword k = 0, at = 0; k < count; ++k) {
    // A little early, so that rounding does not decide a level that falls between two rows.
    const double position = (k + 0.5) / count * running.back() * (1 - 1e-9);
    while (at + 1 < order.n_elem && running[at] < position) ++at;
    quantiles[k] = values[order[at]];
  }
  return quantiles;
}

// A Gaussian kernel density, times sqrt(2 pi).
inline arma::vec kernel_density(const arma::vec& sample, double width, const arma::vec& at) {
  arma::vec density(at.n_elem);
  for (arma::uword k = 0; k < at.n_elem; ++k) {
    arma::vec bumps = -0.5 * arma::square((sample - at[k]) / width);
    numerics::kernels::exp_in_place(bumps.memptr(), bumps.n_elem);
    density[k] = arma::mean(bumps) / width;
  }
  return density;
}

// The window is centred, so it narrows towards both ends.
inline arma::vec rolling_median(const arma::vec& values, arma::uword reach) {
  arma::vec medians(values.n_elem);
  for (arma::uword k = 0; k < values.n_elem; ++k) {
    const arma::uword side = std::min({reach, k, values.n_elem - 1 - k});
    medians[k] = numerics::quantile(values.subvec(k - side, k + side), 0.5);
  }
  return medians;
}

struct ScoreRatio {
  arma::vec log_odds;  // evenly spaced quantiles of the unlabeled rows
  arma::vec ratio;     // at each of them; it never falls

  // Linear between the quantiles, and level beyond them.
  double operator()(double z) const {
    const arma::uword above = std::ranges::upper_bound(log_odds, z) - log_odds.begin();
    if (above == 0) return ratio.front();
    if (above == ratio.n_elem) return ratio.back();
    const double part = (z - log_odds[above - 1]) / (log_odds[above] - log_odds[above - 1]);
    return ratio[above - 1] + part * (ratio[above] - ratio[above - 1]);
  }
};

// In standard deviations of each sample.
struct Bandwidths {
  double labeled = 0.1;
  double unlabeled = 0.05;
};

inline ScoreRatio score_ratio(const arma::vec& scores, const arma::vec& labeled_weight,
                              const arma::vec& unlabeled_weight, const Bandwidths& bandwidths) {
  constexpr arma::uword points = 2000;
  constexpr double largest_ratio = 50;
  const arma::vec z = numerics::logit(scores);
  const arma::vec labeled = even_quantiles(z, labeled_weight, points);
  const arma::vec unlabeled = even_quantiles(z, unlabeled_weight, points);
  const double labeled_mean = numerics::weighted_mean(scores, labeled_weight);
  const double unlabeled_mean = numerics::weighted_mean(scores, unlabeled_weight);
  // Sorting would make a signal of the noise in scores that have none.
  if (labeled_mean <= unlabeled_mean + 1e-9) return {unlabeled, arma::ones(points)};

  // Log odds that spread less than this differ only by the noise between folds.
  constexpr double least_spread = 0.1;
  const double labeled_width = bandwidths.labeled * std::max(arma::stddev(labeled), least_spread);
  // Where the scores take few values, as those of categories do, a density's height at each is set
  // by its width. Only equal widths cancel.
  const bool is_discrete = arma::accu(arma::diff(unlabeled) > 1e-9) < points / 20;
  const double unlabeled_width =
      is_discrete ? labeled_width
                  : bandwidths.unlabeled * std::max(arma::stddev(unlabeled), least_spread);
  arma::vec ratio = kernel_density(labeled, labeled_width, unlabeled) /
                    kernel_density(unlabeled, unlabeled_width, unlabeled);
  ratio = rolling_median(arma::clamp(ratio, 0, largest_ratio), 5);

  // The true ratio rises with the score. Among high scores, where the unlabeled rows are sparse and
  // the estimate wavers, it is not allowed to fall.
  const double middle = numerics::logit((labeled_mean + unlabeled_mean) / 2);
  for (arma::uword k = 1; k < points; ++k) {
    if (unlabeled[k - 1] >= middle) ratio[k] = std::max(ratio[k], ratio[k - 1]);
  }
  ratio = arma::sort(rolling_median(ratio, points / 20));

  // Equal scores must have equal ratios.
  for (arma::uword first = 0, end = 0; first < points; first = end) {
    while (end < points && unlabeled[end] - unlabeled[first] < 1e-9) ++end;
    ratio.subvec(first, end - 1).fill(arma::mean(ratio.subvec(first, end - 1)));
  }
  return {unlabeled, ratio};
}

}  // namespace propense::dedpul
