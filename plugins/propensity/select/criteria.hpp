// How well a method does on held-out rows, judged by their labels alone. Higher is better.
#pragma once

#include "propense/numerics/probability.hpp"
#include "propense/numerics/tails.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense::selection {

// The chance that a labeled row outscores an unlabeled one. With a constant e it is a rising linear
// function of the true AUC.
inline double proxy_auc(const arma::vec& y, const FitInput& rows) {
  double wins = 0;
  numerics::Tail above{};
  for (const numerics::Tail& tail : numerics::upper_tails(y, rows.target, rows.weight)) {
    wins += (tail.mixture - above.mixture) * (above.component + tail.component) / 2;
    above = tail;
  }
  return wins / (above.component * above.mixture);
}

// 2 pi P(called positive | labeled) + P(called negative) - pi. With a constant e and the right
// prevalence pi, its expectation is the true accuracy.
inline double proxy_accuracy(const arma::vec& y, const FitInput& rows, double prevalence) {
  const arma::vec called = arma::conv_to<arma::vec>::from(y > 0.5);
  const double recall = numerics::weighted_mean(called, rows.weight % rows.target);
  return 2 * prevalence * recall + 1 - numerics::weighted_mean(called, rows.weight) - prevalence;
}

// The mean log likelihood of the labels, if h is their chance.
inline double label_likelihood(const arma::vec& h, const FitInput& rows) {
  return -numerics::summed_log_loss(numerics::logit(h), rows.target, rows.weight) /
         arma::accu(rows.weight);
}

}  // namespace propense::selection
