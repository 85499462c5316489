// Comparing the scores of two samples: a component (target 1) and a mixture (target 0) that holds
// an unknown share of it.
#pragma once

#include <armadillo>
#include <vector>

namespace propense::common {

// The weight of each sample that scores at least `score`.
struct Tail {
  double score;
  double component;
  double mixture;
};

// One for each distinct score of the rows that have weight, from the highest down. So the last
// holds the totals.
std::vector<Tail> upper_tails(const arma::vec& scores, const arma::vec& target,
                              const arma::vec& weight);

// Every tail bounds the component's share of the mixture from above, by the ratio of the two
// samples' shares in it. Returns that ratio where its upper confidence limit, at level 1 - delta,
// is least (Garg et al. 2021, algorithm 1).
double least_tail_ratio(const std::vector<Tail>& tails, double delta = 0.1, double gamma = 0.01);

// Of all that belongs to the component, the part that lies in its own sample.
inline double observed_part(const Tail& totals, double share_of_mixture) {
  return totals.component / (totals.component + share_of_mixture * totals.mixture);
}

}  // namespace propense::common
