// The steps of `auto`. `plateau` takes the same ones, with a single hypothesis.
#pragma once

#include <vector>

#include "product_evidence.hpp"
#include "stacked_scores.hpp"
#include "unlabeled_regions.hpp"

namespace propense::stack {

// Normal priors on the coefficients. They matter up to a few hundred labeled rows, where the level
// of e is otherwise poorly known.
struct Priors {
  double intercept_deviation = 1.4;
  double slope_mean = 4;
  double slope_deviation = 3.2;
  double contrast_deviation = 1.4;
  double propensity_deviation = 1;
  double class_term_deviation = 1;  // only column roles give such terms

  void declare(Declaration& about);
};

struct Columns {
  arma::uvec scored{};         // what the posteriors see; empty means all
  arma::uvec of_class{};       // further, linear terms of logit y
  arma::uvec of_propensity{};  // linear terms of logit e
};

struct Hypothesis {
  // The prior standard deviation of logit e from row to row; 0 makes e constant.
  double spread = 0;
  // The fitted sigma(beta.a) is read as y^(1 / class_power), the rest of it as part of e. The
  // labels cannot tell one such reading from another.
  double class_power = 1;
};

// Those of `columns` that are not among `others`.
arma::uvec without(const arma::uvec& columns, const arma::uvec& others);

FitInput rows_with_weight(const FitInput& data);

// The rows that have weight, with weights that say how much they can teach. A row that counts a few
// times is taken for one case that was listed so often, so the weights add up to Kish's effective
// number of rows. Larger weights are counts of separate cases.
FitInput effective_rows(const FitInput& data);

struct Explanation {
  ProductFit fit;
  double class_power = 1;
  double prevalence = 0;
  double variance = 0;  // of the prevalence
};

class StackedEstimator : public PropensityEstimator {
 public:
  arma::mat class_and_propensity(const Features& x) const override;
  arma::vec class_posterior(const Features& x) const override {
    return class_and_propensity(x).col(0);
  }
  arma::vec propensity(const Features& x) const override { return class_and_propensity(x).col(1); }
  void state(Archive& archive) override;

 protected:
  // Fits the posteriors. Returns the terms a of each training row, in a column.
  arma::mat score_out_of_sample(const FitInput& data, const Columns& columns);
  // Coefficients beta, and the intercept of gamma, from which each hypothesis finds its best fit.
  arma::vec best_start(const FitInput& data, const arma::mat& a) const;
  // The likeliest h = sigma(beta.a) sigma(gamma.b) under one hypothesis.
  Explanation explain(const FitInput& data, const arma::mat& a, const arma::vec& start,
                      const Hypothesis& hypothesis) const;
  // Predictions are from then on averaged by the explanations' posterior probabilities.
  void average(const FitInput& data, const std::vector<Explanation>& explanations);

  // Brings the fit to a known prevalence along a line in the log odds of p_hidden, which keeps the
  // order of the rows. The line is the one nearest to `held`, y and e of a fit that was held to it.
  void move_to_prevalence(const FitInput& data, const arma::mat& held);

  StackedScores scores_;
  Priors priors_;
  UnlabeledRegions regions_;
  // One entry, or column, a hypothesis.
  arma::vec probabilities_, class_powers_, standard_errors_;
  arma::mat beta_, gamma_;

 private:
  ProductFit fit_from(const arma::vec& start, const FitInput& data, const arma::mat& a,
                      double spread) const;
  ProductFit fit_under(const Priors& priors, const arma::vec& start, const FitInput& data,
                       const arma::mat& a, double spread) const;
  arma::mat class_terms(arma::mat logits, const Features& x) const;

  arma::vec hidden_line_;  // an intercept and a slope, or empty
  arma::uvec scored_columns_;
  arma::vec logit_centre_;
  double logit_scale_ = 1;
  LinearTerms class_terms_, propensity_terms_;
};

}  // namespace propense::stack
