#include "criteria.hpp"

#include "propense/numerics/probability.hpp"

namespace propense::selection {

double proxy_auc(const arma::vec& y, const FitInput& rows) {
  const arma::uvec order = arma::sort_index(y);
  double wins = 0;
  double labeled = 0;
  double unlabeled = 0;
  for (arma::uword i = 0; i < order.n_elem;) {
    double tied_labeled = 0;
    double tied_unlabeled = 0;
    for (const double score = y[order[i]]; i < order.n_elem && y[order[i]] == score; ++i) {
      (rows.target[order[i]] == 1 ? tied_labeled : tied_unlabeled) += rows.weight[order[i]];
    }
    wins += tied_labeled * (unlabeled + tied_unlabeled / 2);
    labeled += tied_labeled;
    unlabeled += tied_unlabeled;
  }
  return wins / (labeled * unlabeled);
}

double proxy_accuracy(const arma::vec& y, const FitInput& rows, double prevalence) {
  const arma::vec called = arma::conv_to<arma::vec>::from(y > 0.5);
  const double recall = numerics::weighted_mean(called, rows.weight % rows.target);
  return 2 * prevalence * recall + 1 - numerics::weighted_mean(called, rows.weight) - prevalence;
}

double label_likelihood(const arma::vec& h, const FitInput& rows) {
  return -numerics::summed_log_loss(numerics::logit(h), rows.target, rows.weight) /
         arma::accu(rows.weight);
}

}  // namespace propense::selection
