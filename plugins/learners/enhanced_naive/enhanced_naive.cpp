// Platek and Mielniczuk (2023). Under a constant e, a logistic fit to s points the same way as one
// to y, so only its intercept needs mending. It is moved to maximise recall^2 / P(called positive),
// which is precision times recall over the prevalence, and needs no true classes.
//
// That analogue of F1 is our reading, and was not checked against the paper's full text. With a
// known prevalence, the intercept instead makes the scores average to it.
#include "propense/numerics/probability.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/numerics/tails.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class EnhancedNaive final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("enhanced_naive", "The naive classifier, with its intercept moved.");
    about.assumption(
        "Every positive is as likely to be labeled. It aims at good decisions at 0.5, not at "
        "calibrated probabilities.");
    about.citation(
        "Platek and Mielniczuk (2023). Enhancing naive classifier for positive unlabeled data "
        "based on logistic regression approach. FedCSIS.");
    about.capabilities({can::weights, can::sparse_input, can::known_prevalence});
    about.child("model", model_, "logistic", "The naive classifier.");
  }

  void fit(const FitInput& data) override {
    const FitInput examples = numerics::examples(data);
    model_.fit(examples);
    const arma::vec z = numerics::logit(model_.training_scores(examples));
    shift_ = data.prevalence ? numerics::shift_to_mean(z, data.weight, *data.prevalence)
                             : -best_threshold(z, data);
    context().report("intercept_shift", shift_);
  }

  arma::vec predict(const Features& x) const override {
    return numerics::sigmoid(arma::vec(numerics::logit(model_.predict(x)) + shift_));
  }

  void state(Archive& archive) override {
    archive("model", model_);
    archive("intercept_shift", shift_);
    archive.require(std::isfinite(shift_), "the intercept's shift is not finite");
  }

 private:
  double best_threshold(const arma::vec& z, const FitInput& data) const {
    const auto tails = numerics::upper_tails(z, data.target, data.weight);
    const auto best = std::ranges::max_element(tails, {}, [](const numerics::Tail& called) {
      return called.component * called.component / (called.component + called.mixture);
    });
    if (best + 1 != tails.end()) return (best->score + (best + 1)->score) / 2;
    context().warn("the scores do not set the labeled rows apart, so every row is called positive");
    return best->score - 1;
  }

  Child<LabelPosterior> model_;
  double shift_ = 0;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::EnhancedNaive)
