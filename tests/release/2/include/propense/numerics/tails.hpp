// Comparing the scores of two samples: a component (target 1) and a mixture (target 0) that holds
// an unknown share of it.
#pragma once

#include <armadillo>
#include <vector>

namespace propense::numerics {

// The weight of each sample that scores at least `score`.
struct Tail {
  double score;
  double component;
  double mixture;
};

// One for each distinct score of the rows that have weight, from the highest down. So the last
// holds the totals.
inline std::vector<Tail> upper_tails(const arma::vec& scores, const arma::vec& target,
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

}  // namespace propense::numerics
