// What estimators share that fit h = sigma(a.z + b) e(x), with z the out-of-sample logits of
// several models of h(x). Each says in a plan what e(x) may be.
#pragma once

#include <vector>

#include "common/linear_terms.hpp"
#include "common/stacked_scores.hpp"

namespace propense::common {

struct Hypothesis {
  // The prior standard deviation of logit e from row to row; 0 makes e constant.
  double spread = 0;
  // The fitted sigma(a.z + b) is read as y^(1 / class_power), the rest of it as part of e. The
  // labels cannot tell one such reading from another.
  double class_power = 1;
};

struct StackPlan {
  arma::uvec scored_columns{};      // what the posteriors see; empty means all
  arma::uvec class_columns{};       // further, linear terms of logit y
  arma::uvec propensity_columns{};  // linear terms of logit e
  std::vector<Hypothesis> hypotheses{};
};

class StackedProduct : public PropensityEstimator {
 public:
  arma::vec class_posterior(const Features& x) const override { return predict(x).col(0); }
  arma::vec propensity(const Features& x) const override { return predict(x).col(1); }
  void state(Archive& archive) override;

 protected:
  void declare_stack(Declaration& about) { scores_.declare(about); }

  // Fits each hypothesis, and returns their posterior probabilities, by which predictions are
  // averaged.
  arma::vec fit_plan(const FitInput& data, const StackPlan& plan);

 private:
  arma::mat class_design(arma::mat logits, const Features& x) const;
  arma::mat predict(const Features& x) const;  // y, then e

  StackedScores scores_;
  arma::uvec scored_columns_;
  arma::vec logit_centre_;
  double logit_scale_ = 1;
  LinearTerms class_terms_;
  LinearTerms propensity_terms_;
  // One column, or entry, a hypothesis.
  arma::mat beta_;
  arma::mat gamma_;
  arma::vec class_powers_;
  arma::vec probabilities_;
};

}  // namespace propense::common
