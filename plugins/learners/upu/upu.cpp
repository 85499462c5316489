// The unbiased PU risk (du Plessis et al. 2015), with pi the prevalence and z the log odds:
//   pi mean_P (loss+ - loss-) + mean loss-.
// For the log loss, loss+ - loss- = -z, so the risk is convex: it is a fit to the target s/c.
//
// Of the paper's convex losses only that one is offered, and the model is a child in place of
// Gaussian basis functions. For a network, give it `{use: mlp, non_negative: false}`.
#include "common/clipped_risk.hpp"
#include "common/prevalence.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class UnbiasedRisk final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("upu", "The unbiased PU risk, in its convex form.");
    about.assumption("Every positive is as likely to be labeled, and the prevalence is right.");
    about.citation(
        "du Plessis, Niu and Sugiyama (2015). Convex formulation for learning from positive and "
        "unlabeled data. ICML.");
    about.capabilities(
        {can::weights, can::sparse_input, can::needs_propensity, can::known_prevalence});
    about.child("model", model_, "logistic", "The classifier.").needs({can::targets_above_one});
  }

  void fit(const FitInput& data) override {
    const auto [labeled_share, prevalence] = common::shares_of(data);
    const arma::vec target = data.target * (prevalence / labeled_share);
    model_.fit({.x = data.x, .target = target, .weight = data.weight});
    context().report("prevalence", prevalence);

    const arma::vec negative_loss = -numerics::log_probability(1 - model_.predict(data.x));
    context().report("negative_risk",
                     numerics::weighted_mean((1 - target) % negative_loss, data.weight));
    if (arma::accu(model_.result(common::corrective_steps)) > 0) {
      context().warn(
          "the model kept the risk on the negative class from falling below 0, which is nnPU; for "
          "the unbiased risk give it non_negative: false");
    }
  }

  arma::vec predict(const Features& x) const override { return model_.predict(x); }

  void state(Archive& archive) override { archive("model", model_); }

 private:
  Child<LabelPosterior> model_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::UnbiasedRisk)
