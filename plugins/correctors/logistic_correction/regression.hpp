// Logistic regression with offsets, under a normal prior that is centred on 0.
#pragma once

#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {

// Finite at 0 and 1, and without the ties that clamping would make.
inline arma::vec log_odds(const arma::vec& p) {
  return numerics::log_probability((p + 1e-4) / (1 - p + 1e-4));
}

// An intercept, and the log odds of the method's p_hidden and h.
inline arma::mat terms_of_scores(const ScoredRows& rows) {
  return arma::join_rows(arma::ones(rows.x.rows()), log_odds(rows.p_hidden),
                         log_odds(rows.p_label));
}

struct Solution {
  arma::vec coefficients{};
  double log_evidence = 0;  // by Laplace's approximation
  arma::vec p{};            // of each answer
  arma::mat root{};         // the Cholesky factor of the information
  double share = 0;         // of the evidence of all that were tried
};

struct Regression {
  arma::mat terms;  // a row for each answer
  arma::vec offset, target, weight;

  // Newton's method from `at`, on as many terms as there are deviations.
  Solution solve(const arma::vec& deviations, arma::vec at) const {
    at.resize(deviations.n_elem);
    const arma::mat z = terms.head_cols(deviations.n_elem);
    const arma::vec precision = 1 / arma::square(deviations);
    const auto loss = [&](const arma::vec& b) {
      return numerics::summed_log_loss(offset + z * b, target, weight) +
             arma::dot(precision, arma::square(b)) / 2;
    };
    double least = loss(at);
    arma::mat root;
    arma::vec p;
    for (int steps = 0; steps < 200; ++steps) {
      p = numerics::sigmoid(offset + z * at);
      const arma::mat scaled = z.each_col() % arma::sqrt(weight % p % (1 - p));
      root = arma::chol(scaled.t() * scaled + arma::diagmat(precision));
      const arma::vec slope = z.t() * (weight % (target - p)) - precision % at;
      const arma::vec white = arma::solve(arma::trimatl(root.t()), slope, arma::solve_opts::fast);
      if (arma::dot(white, white) <= 2e-4) break;
      arma::vec step = arma::solve(arma::trimatu(root), white, arma::solve_opts::fast);
      double next = loss(at + step);
      for (int halvings = 0; halvings < 30 && !(next < least); ++halvings)
        next = loss(at + (step /= 2));
      if (!(next < least)) break;
      at += step;
      least = next;
    }
    return {at, -least - arma::accu(arma::log(root.diag() % deviations)), p, root};
  }

  // The first terms have the prior deviations `of_first`, and the others each of the ascending
  // `widths` in turn.
  std::vector<Solution> solutions(const arma::vec& of_first, const arma::vec& widths) const {
    std::vector<Solution> all;
    double best = -arma::datum::inf;
    for (const double width : widths) {
      arma::vec deviations(width == 0 ? of_first.n_elem : terms.n_cols, arma::fill::value(width));
      deviations.head(of_first.n_elem) = of_first;
      all.push_back(solve(deviations, all.empty() ? arma::vec() : all.back().coefficients));
      best = std::max(best, all.back().log_evidence);
      if (all.back().log_evidence < best - 5) break;  // wider ones would do worse still
    }
    double total = 0;
    for (Solution& fit : all) total += fit.share = std::exp(fit.log_evidence - best);
    for (Solution& fit : all) fit.share /= total;
    return all;
  }

  arma::vec averaged(const std::vector<Solution>& fits) const {
    arma::vec mean(terms.n_cols, arma::fill::zeros);
    for (const Solution& fit : fits)
      mean.head(fit.coefficients.n_elem) += fit.share * fit.coefficients;
    return mean;
  }

  // How far each answer raised its own row's log odds, by one Newton step to the fit without it.
  arma::vec influence(const Solution& fit) const {
    const arma::mat z = terms.head_cols(fit.root.n_cols).t();
    const arma::mat white = arma::solve(arma::trimatl(fit.root.t()), z, arma::solve_opts::fast);
    const arma::vec reach = weight % arma::sum(arma::square(white)).t();
    return reach % (target - fit.p) / (1 - reach % fit.p % (1 - fit.p));
  }
};

}  // namespace propense
