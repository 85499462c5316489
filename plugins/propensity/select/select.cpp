// Tuning, and the choice of a method, without the true classes: each candidate is cross-validated
// on the labels of the training rows, and the best is fitted to all of them.
#include "selection.hpp"

namespace propense::selection {
namespace {

template <class Kind>
std::vector<std::string> names_of(const std::vector<Child<Kind>>& children) {
  std::vector<std::string> names(children.size());
  std::ranges::transform(children, names.begin(), &Child<Kind>::name);
  return names;
}

class SelectEstimator final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("select", "Takes the estimator, of a list, that does best on held-out labels.");
    about.children("candidates", candidates_,
                   "[elkan_noto, {use: pg, posterior: logistic}, two_models, sar_em]",
                   "Different estimators, or one with different settings.");
    about.child("learner", learner_, "weighted_risk",
                "Gives y(x) to the candidates that have none of their own.");
    selection_.declare(about);
    about.capabilities({can::class_posterior, can::column_roles});
  }

  void fit(const FitInput& data) override {
    chosen_ = {};
    chosen_ = selection_.best(context(), data, names_of(candidates_), [&](auto item, auto copy) {
      Candidate candidate{.estimator = candidates_[item].fresh(copy)};
      if (!candidate.can(can::class_posterior)) candidate.learner = learner_.fresh(copy);
      return candidate;
    });
  }

  arma::vec propensity(const Features& x) const override {
    return chosen_.estimator.value().propensity(x);
  }

  arma::vec class_posterior(const Features& x) const override { return chosen_.class_posterior(x); }

  void state(Archive& archive) override {
    chosen_.state(archive);
    archive.require(chosen_.estimator.has_value(), "it has chosen no estimator");
  }

 private:
  std::vector<Child<PropensityEstimator>> candidates_;
  Child<Learner> learner_;
  Selection selection_;
  Candidate chosen_;
};

class SelectLearner final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("select_learner",
               "Takes the learner, of a list, that does best on held-out labels.");
    about.children("candidates", candidates_, "[nnpu, weighted_risk, enhanced_naive]",
                   "Different learners, or one with different settings.");
    about.child("propensity", estimator_, "elkan_noto",
                "Gives e(x) to the candidates that need it, anew in each fold.");
    selection_.declare(about);
  }

  void fit(const FitInput& data) override {
    chosen_ = {};
    chosen_ = selection_.best(context(), data, names_of(candidates_), [&](auto item, auto copy) {
      Candidate candidate{.learner = candidates_[item].fresh(copy)};
      if (candidate.can(can::needs_propensity)) candidate.estimator = estimator_.fresh(copy);
      return candidate;
    });
  }

  arma::vec predict(const Features& x) const override { return chosen_.class_posterior(x); }

  void state(Archive& archive) override { chosen_.state(archive); }

 private:
  std::vector<Child<Learner>> candidates_;
  Child<PropensityEstimator> estimator_;
  Selection selection_;
  Candidate chosen_;
};

}  // namespace
}  // namespace propense::selection

PROPENSE_PLUGIN(propense::selection::SelectEstimator, propense::selection::SelectLearner)
