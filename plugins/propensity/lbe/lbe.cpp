// Labeling Bias Estimation (Gong et al. 2021): expectation maximisation with the class as the
// missing value, from the naive classifier and e = 1/2, with a few gradient steps for an M-step.
//   E: w = P(y=1 | s, x) = s + (1 - s) y (1 - e) / (1 - y e).
//   M: move y towards the soft target w, and e towards s on rows weighted by w.
//
// The paper's M-steps use Adam. So do ours with `mlp`, but `logistic` takes Newton steps, and both
// keep their penalties. The first E-step takes y = min(1, 2h), which agrees with e = 1/2. Stopping
// and a known prevalence work as in sar_em.
#include "common/factor_pair.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class LabelingBiasEstimation final : public common::FactorPair {
 public:
  void declare(Declaration& about) override {
    about.name("lbe", "Labeling Bias Estimation: EM from the naive classifier, linear or neural.");
    about.assumption("Both models have the right form, and the naive classifier is a fair start.");
    about.citation(
        "Gong, Wang, Liu, Han, You, Yang and Tao (2021). Instance-dependent positive and "
        "unlabeled learning with labeling bias estimation. IEEE TPAMI 44(8).");
    declare_factors(about);
    about.capabilities({can::known_prevalence});
    about.integer("steps", steps_, "The most steps that a child's solver takes in one M-step.")
        .at_least(1);
    about.integer("max_iterations", options_.max_iterations, "The most rounds of EM.").at_least(1);
    about.number("tolerance", options_.tolerance, "Stop when a round gains less than this share.")
        .above(0);
  }

 private:
  void fit_factors(const FitInput& data, common::Refitted& y, common::Refitted& e) override {
    y.fit(data.target);
    const arma::vec one_half(data.x.rows(), arma::fill::value(0.5));
    // The naive classifier is h = y e. As y it would be so low that e often learns the class.
    const arma::vec first_y = arma::clamp(y.scores() / one_half, 0, 1);
    const auto end = common::expectation_maximisation(
        context(), numerics::e_step(context(), data, first_y, one_half, y.penalty()),
        [&](const arma::vec& w, bool /*exact*/) {
          return em_round(context(), data, y, e, w, steps_);
        },
        options_);
    report_em(context(), end, y, e);
  }

  std::int64_t steps_ = 100;
  common::EmOptions options_{.tolerance = 1e-6};
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::LabelingBiasEstimation)
