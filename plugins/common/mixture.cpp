#include "common/mixture.hpp"

#include <algorithm>
#include <cmath>

namespace propense::common {

std::vector<Tail> upper_tails(const arma::vec& scores, const arma::vec& target,
                              const arma::vec& weight) {
  std::vector<Tail> tails;
  Tail running{};
  for (const arma::uword i : arma::uvec(arma::stable_sort_index(scores, "descend"))) {
    if (weight[i] == 0) continue;
    running = {scores[i], running.component + weight[i] * target[i],
               running.mixture + weight[i] * (1 - target[i])};
    if (!tails.empty() && tails.back().score == scores[i]) tails.pop_back();
    tails.push_back(running);
  }
  return tails;
}

double least_tail_ratio(const std::vector<Tail>& tails, double delta, double gamma) {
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

}  // namespace propense::common
