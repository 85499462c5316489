// Garg et al. (2021), algorithm 1. The labeled rows are the component, and the rest the mixture.
#pragma once

#include "propense/numerics/tails.hpp"

namespace propense::bbe {

using numerics::Tail;

// Every tail bounds the component's share of the mixture from above, by the ratio of the two
// samples' shares in it. Returns that ratio where its upper confidence limit, at level 1 - delta,
// is least.
inline double least_tail_ratio(const std::vector<Tail>& tails, double delta = 0.1,
                               double gamma = 0.01) {
  const Tail& totals = tails.back();
  const auto deviation = [&](double rows) { return std::sqrt(std::log(4 / delta) / (2 * rows)); };
  const double margin = (1 + gamma) * (deviation(totals.component) + deviation(totals.mixture));
  double least_limit = arma::datum::inf;
  double ratio = 1;
  for (const Tail& tail : tails) {
    if (tail.component == 0 || totals.mixture == 0) continue;
    const double component_share = tail.component / totals.component;
    const double mixture_share = tail.mixture / totals.mixture;
    const double limit = (mixture_share + margin) / component_share;
    if (limit >= least_limit) continue;
    least_limit = limit;
    ratio = mixture_share / component_share;
  }
  return ratio;
}

// |P| / (|P| + share |U|).
inline double label_frequency(const Tail& totals, double share) {
  return totals.component / (totals.component + share * totals.mixture);
}

}  // namespace propense::bbe
