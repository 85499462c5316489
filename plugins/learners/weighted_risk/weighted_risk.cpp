// The propensity-weighted risk (Bekker et al. 2019; Gerych et al. 2022, equation 1):
//   mean of (s/e) loss+ + (1 - s/e) loss-.
// Since E[s/e | x] = y(x) it is unbiased for the true risk, and with log loss it is a fit to s/e.
//
// That target exceeds 1. A model that cannot take it (trees, gp), or that overfits (mlp), gets the
// odds form below, and the result `form` says which was used. The odds form and the floor on e are
// ours. The floor never changes the propensity that the user is shown.
#include <fmt/format.h>

#include "common/clipped_risk.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class WeightedRisk final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("weighted_risk", "Counts each labeled row as 1/e positives.");
    about.assumption("The propensity is right at the positive rows.");
    about.citation(
        "Bekker, Robberechts and Davis (2019). Beyond the selected completely at random assumption "
        "for learning from positive and unlabeled data. ECML PKDD.");
    about.capabilities({can::weights, can::sparse_input, can::needs_propensity});
    about.child("model", model_, "logistic", "The classifier.")
        .needs({can::soft_targets, PROPENSE_CAN_WEIGHTS " or " PROPENSE_CAN_TARGETS_ABOVE_ONE});
    about.number("floor", floor_, "Smaller propensities are raised to this, to bound the weights.")
        .above(0)
        .at_most(1);
    about.flag("non_negative", non_negative_,
               "Keep the risk on the negative class from falling below 0, as nnPU does.");
  }

  void fit(const FitInput& data) override {
    report_floored_rows(data);
    const arma::vec ratio = data.target / arma::clamp(data.propensity, floor_, 1);
    // The risk has no lower bound for a model that can memorise the labeled rows.
    fits_odds_ = !model_.can(can::targets_above_one) ||
                 (model_.can(can::overfits) && model_.can(can::weights));
    if (fits_odds_) {
      // Each row counts once as a negative and s/e times as a positive, so the odds are y(x). No
      // weight is negative, and there is nothing for `non_negative` to correct.
      model_.fit({.x = data.x, .target = ratio / (1 + ratio), .weight = data.weight % (1 + ratio)});
    } else if (non_negative_) {
      const double multiplier =
          common::fit_clipped_risk(model_, data.x, data.weight % ratio, data.weight % (1 - ratio));
      context().report("negative_risk_multiplier", multiplier);
    } else {
      model_.fit({.x = data.x, .target = ratio, .weight = data.weight});
    }
    context().report("form", fits_odds_ ? "odds" : "risk");
  }

  arma::vec predict(const Features& x) const override {
    arma::vec y = model_.predict(x);
    if (fits_odds_) y.transform([](double p) { return p < 0.5 ? p / (1 - p) : 1; });
    return y;
  }

  void state(Archive& archive) override {
    archive("model", model_);
    archive("fits_odds", fits_odds_);
  }

 private:
  void report_floored_rows(const FitInput& data) const {
    const double labeled = arma::accu(data.target);
    const double floored = arma::accu(data.target.elem(arma::find(data.propensity < floor_)));
    context().report("floored_rows", floored);
    if (floored <= 0.1 * labeled) return;
    context().warn(fmt::format(
        "{} of the {} labeled rows have a propensity below the floor of {}, so positives like them "
        "are undercounted",
        floored, labeled, floor_));
  }

  Child<LabelPosterior> model_;
  double floor_ = 0.05;
  bool non_negative_ = false;
  bool fits_odds_ = false;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::WeightedRisk)
