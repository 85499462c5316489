// PU learning with a selection bias (Kato et al. 2019). If e and y put the rows in the same order,
// so does the density ratio r(x) = p(x | s=1) / p(x), which is proportional to y e. The positives
// are then the share pi of the rows with the highest r.
//
// The ratio comes from the unbiased risk, whose scores run to 0 and 1 under strong bias. `ratio:
// direct` with `model: density_ratio` is the paper's uLSIF route. The paper sets the threshold on
// the test rows, and we on the training rows. The score is the model's, with its log odds shifted
// to 0 at the threshold.
#include "common/prevalence.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class SelectionBias final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("pusb", "Ranks by a density ratio, and calls the top rows positive.");
    about.assumption(
        "A row that is likelier to be positive is no less likely to be labeled, and the prevalence "
        "is right. It aims at good decisions at 0.5, not at calibrated probabilities.");
    about.citation(
        "Kato, Teshima and Honda (2019). Learning from positive and unlabeled data with a "
        "selection bias. ICLR.");
    about.capabilities(
        {can::weights, can::sparse_input, can::needs_propensity, can::known_prevalence});
    about.child("model", model_, "logistic", "Scores the rows.");
    about.choice("ratio", ratio_, {"risk", "direct"},
                 "How the model learns the density ratio: by the unbiased PU risk, which needs a "
                 "model that takes targets above 1, or by a fit to the labels.");
  }

  void fit(const FitInput& data) override {
    const auto [labeled_share, prevalence] = common::shares_of(data);
    FitInput examples = numerics::examples(data);
    if (ratio_ == "risk") {
      if (!model_.can(can::targets_above_one)) {
        throw InputError("ratio: risk needs a model that takes targets above 1, which '" +
                         model_.name() + "' does not; set ratio: direct");
      }
      // The pseudo classification risk treats the labeled rows as if they were typical positives.
      // Its minimiser is min(1, pi r).
      examples.target *= prevalence / labeled_share;
    }
    model_.fit(examples);

    const arma::vec z = numerics::logit(model_.training_scores(examples));
    threshold_ = numerics::weighted_quantile(z, data.weight, 1 - prevalence);
    context().report("prevalence", prevalence);
    context().report("threshold", threshold_);
    if (prevalence < 1 && std::abs(threshold_) > 34) {
      context().warn(
          "the model's scores are all 0 or 1 near the threshold, so it cannot call the right share "
          "of the rows positive; raise its penalty, or set ratio: direct");
    }
  }

  arma::vec predict(const Features& x) const override {
    return numerics::sigmoid(arma::vec(numerics::logit(model_.predict(x)) - threshold_));
  }

  void state(Archive& archive) override {
    archive("model", model_);
    archive("threshold", threshold_);
    archive.require(std::isfinite(threshold_), "the threshold is not finite");
  }

 private:
  Child<LabelPosterior> model_;
  std::string ratio_ = "risk";
  double threshold_ = 0;  // in the model's log odds
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::SelectionBias)
