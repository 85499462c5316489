// What estimators share whose y(x) and e(x) are two child posteriors, each on its own columns.
#pragma once

#include <string>

#include "common/em.hpp"
#include "propense/sdk/components.hpp"

namespace propense::common {

// One child through the many fits of one run, each of which goes on from the last.
class Refitted {
 public:
  // Borrows its arguments. Empty `columns` are all.
  Refitted(Child<LabelPosterior>& model, const FitInput& data, const arma::uvec& columns)
      : model_(model), input_{.x = data.x.select_columns(columns)}, row_weight_(data.weight) {}

  // `emphasis` multiplies the rows' own weights. See FitInput for `step_limit`.
  void fit(const arma::vec& target, const arma::vec& emphasis = {}, std::int64_t step_limit = 0) {
    input_.target = target;
    input_.weight = emphasis.is_empty() ? row_weight_ : arma::vec(row_weight_ % emphasis);
    input_.warm_start = !scores_.is_empty();
    input_.step_limit = step_limit;
    model_.fit(input_);
    scores_ = model_.training_scores(input_);
  }

  // Of the training rows; out of sample if the child overfits.
  const arma::vec& scores() const { return scores_; }
  // Of the latest fit.
  const arma::vec& weight() const { return input_.weight; }
  // Out-of-sample scores have paid for the child's freedom already.
  double penalty() const {
    return overfits() ? 0 : arma::accu(model_.result(PROPENSE_RESULT_PENALTY));
  }
  bool overfits() const { return model_.can(can::overfits); }

 private:
  Child<LabelPosterior>& model_;
  FitInput input_;
  const arma::vec& row_weight_;
  arma::vec scores_;
};

// One round of EM. M: y learns the posterior, and e learns s from rows that are weighted by it.
inline Expectation em_round(const Context& context, const FitInput& data, Refitted& y, Refitted& e,
                            const arma::vec& posterior, std::int64_t step_limit) {
  context.parallel_for(2, [&](arma::uword which) {
    if (which == 0) y.fit(posterior, {}, step_limit);
    if (which == 1) e.fit(data.target, posterior, step_limit);
  });
  return numerics::e_step(context, data, y.scores(), e.scores(), y.penalty() + e.penalty());
}

// Adds `log_likelihood` to the usual report. Out-of-sample scores are expected to stop improving,
// and others are not.
inline void report_em(const Context& context, const numerics::Convergence& end, const Refitted& y,
                      const Refitted& e) {
  numerics::report(context, end, "max_iterations");
  context.report("log_likelihood", y.penalty() + e.penalty() - end.objective);
  if (end.stop != numerics::Stop::stalled || y.overfits() || e.overfits()) return;
  context.warn("did not converge: after " + std::to_string(end.iterations) +
               " iterations the children's fits no longer raised the likelihood");
}

class FactorPair : public PropensityEstimator {
 public:
  void fit(const FitInput& data) final {
    class_columns_ = data.class_columns;
    propensity_columns_ = data.propensity_columns;
    Refitted y(classifier_, data, class_columns_);
    Refitted e(propensity_, data, propensity_columns_);
    fit_factors(data, y, e);
    propensity_weight_ = e.weight();
  }

  arma::vec class_posterior(const Features& x) const final {
    return classifier_.predict(x.select_columns(class_columns_));
  }
  arma::vec propensity(const Features& x) const final {
    return to_propensity(propensity_.predict(x.select_columns(propensity_columns_)));
  }
  arma::vec out_of_sample(const FitInput& data) const final {
    return to_propensity(propensity_.out_of_sample({.x = data.x.select_columns(propensity_columns_),
                                                    .target = data.target,
                                                    .weight = propensity_weight_}));
  }

  void state(Archive& archive) final {
    archive("classifier", classifier_);
    archive("propensity", propensity_);
    archive("class_columns", class_columns_);
    archive("propensity_columns", propensity_columns_);
  }

 protected:
  void declare_factors(Declaration& about, const char* propensity_help = "The model of e(x).") {
    about.capabilities({can::weights, can::sparse_input, can::column_roles, can::class_posterior,
                        can::out_of_sample, can::groups});
    about.child("classifier", classifier_, "logistic", "The model of y(x).")
        .needs({can::weights, can::soft_targets});
    about.child("propensity", propensity_, "logistic", propensity_help).needs({can::weights});
  }

  const Child<LabelPosterior>& propensity_model() const { return propensity_; }

 private:
  virtual void fit_factors(const FitInput& data, Refitted& y, Refitted& e) = 0;
  // From the second child's scores to e(x).
  virtual arma::vec to_propensity(const arma::vec& scores) const { return scores; }

  Child<LabelPosterior> classifier_, propensity_;
  arma::uvec class_columns_, propensity_columns_;
  arma::vec propensity_weight_;  // of the rows, in the last fit of e
};

}  // namespace propense::common
