// The non-negative PU risk (Kiryo et al. 2017, equation 6), with pi the prevalence:
//   pi mean_P loss+ + max(0, mean loss- - pi mean_P loss-).
// The second term estimates the risk on the negative class, which cannot be below 0. A model that
// drives it there has learned which positives happen to be labeled.
//
// The loss is the log loss, where the paper's experiments use the sigmoid loss. `mlp` follows the
// paper's mini-batch algorithm with beta = 0 and gamma = 1; any other model minimises the clipped
// risk over all rows at once. Of a propensity that varies, only the prevalence it implies is used.
#include "common/clipped_risk.hpp"
#include "common/prevalence.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class NonNegativeRisk final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("nnpu",
               "The unbiased PU risk, with its negative-class part kept from going below 0.");
    about.assumption("Every positive is as likely to be labeled, and the prevalence is right.");
    about.citation(
        "Kiryo, Niu, du Plessis and Sugiyama (2017). Positive-unlabeled learning with non-negative "
        "risk estimator. NeurIPS.");
    about.capabilities(
        {can::weights, can::sparse_input, can::needs_propensity, can::known_prevalence});
    about.child("model", model_, "logistic", "The classifier.")
        .needs({can::weights, can::targets_above_one});
  }

  void fit(const FitInput& data) override {
    const auto [labeled_share, prevalence] = common::shares_of(data);
    const arma::vec as_positive = data.weight % data.target * (prevalence / labeled_share);
    const double multiplier =
        common::fit_clipped_risk(model_, data.x, as_positive, data.weight - as_positive);
    context().report("prevalence", prevalence);
    context().report("negative_risk_multiplier", multiplier);
  }

  arma::vec predict(const Features& x) const override { return model_.predict(x); }

  void state(Archive& archive) override { archive("model", model_); }

 private:
  Child<LabelPosterior> model_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::NonNegativeRisk)
