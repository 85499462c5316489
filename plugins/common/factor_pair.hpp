// What estimators share whose y(x) and e(x) are two child posteriors, each on its own columns.
#pragma once

#include <string>

#include "common/latent_product.hpp"
#include "propense/sdk/components.hpp"

namespace propense::common {

// One child through the many fits of one run, each of which goes on from the last.
class Refitted {
 public:
  // Borrows its arguments. Empty `columns` are all.
  Refitted(Child<LabelPosterior>& model, const FitInput& data, const arma::uvec& columns)
      : model_(model), x_(data.x.select_columns(columns)), row_weight_(data.weight) {}

  // `emphasis` multiplies the rows' own weights. See FitInput for `step_limit`.
  void fit(const arma::vec& target, const arma::vec& emphasis = {}, std::int64_t step_limit = 0) {
    const auto rows = static_cast<std::int64_t>(x_.rows());
    const FitInput input{.x = x_,
                         .target = detail::borrowed(target.memptr(), rows),
                         .weight = emphasis.is_empty()
                                       ? detail::borrowed(row_weight_.memptr(), rows)
                                       : arma::vec(row_weight_ % emphasis),
                         .warm_start = !scores_.is_empty(),
                         .step_limit = step_limit};
    model_.fit(input);
    scores_ = model_.training_scores(input);
  }

  // Of the training rows; out of sample if the child overfits.
  const arma::vec& scores() const { return scores_; }
  // Out-of-sample scores have paid for the child's freedom already.
  double penalty() const {
    return overfits() ? 0 : arma::accu(model_.result(PROPENSE_RESULT_PENALTY));
  }
  bool overfits() const { return model_.can(can::overfits); }

 private:
  Child<LabelPosterior>& model_;
  Features x_;
  const arma::vec& row_weight_;
  arma::vec scores_;
};

// One round of EM for target = first coin x second coin. The first model learns the posterior, and
// the second learns the target from the rows whose first coin is up, as far as that is known.
inline Imputation em_round(const Context& context, const FitInput& data, Refitted& first,
                           Refitted& second, const arma::vec& posterior, std::int64_t step_limit) {
  context.parallel_for(2, [&](arma::uword which) {
    if (which == 0) first.fit(posterior, {}, step_limit);
    if (which == 1) second.fit(data.target, posterior, step_limit);
  });
  return impute_first_coin(context, data, first.scores(), second.scores(),
                           first.penalty() + second.penalty());
}

// Adds `log_likelihood` to the usual report. Out-of-sample scores are expected to stop improving,
// and others are not.
inline void report_em(const Context& context, const numerics::Convergence& end,
                      const Refitted& first, const Refitted& second) {
  numerics::report(context, end, "max_iterations");
  context.report("log_likelihood", first.penalty() + second.penalty() - end.objective);
  if (end.stop != numerics::Stop::stalled || first.overfits() || second.overfits()) return;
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
    training_scores_ = e.scores();
  }

  arma::vec class_posterior(const Features& x) const final {
    return classifier_.predict(x.select_columns(class_columns_));
  }
  arma::vec propensity(const Features& x) const final {
    return to_propensity(propensity_.predict(x.select_columns(propensity_columns_)));
  }
  arma::vec out_of_sample(const FitInput& /*data*/) const final {
    return to_propensity(training_scores_);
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
                        can::out_of_sample});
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
  arma::vec training_scores_;
};

}  // namespace propense::common
