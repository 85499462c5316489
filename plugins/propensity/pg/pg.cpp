// Probabilistic Gap (Gerych et al. 2022, equation 9). If e = k y, then h = y e = k y^2. If y
// reaches 1 somewhere, then k = sup h. So e = sqrt(k h) and y = sqrt(h / k).
//
// The paper's k is a supremum over all x. Ours is the maximum over the training rows, scored out of
// sample if the posterior overfits. A maximum follows the least certain row, so with long-tailed
// features its error need not fall as rows are added. `quantile` 0.9 settles if a tenth of the
// labeled rows are sure positives.
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class ProbabilisticGap final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("pg", "Probabilistic Gap: the clearer a positive, the likelier its label.");
    about.assumption("The propensity is a multiple of y(x), and some rows are surely positive.");
    about.citation(
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI.");
    about.capabilities(
        {can::weights, can::sparse_input, can::class_posterior, can::out_of_sample, can::groups});
    about.child("posterior", h_, "gp", "The model of h(x) = P(s=1 | x).");
    about
        .number("quantile", quantile_,
                "Take k as this quantile of h over the labeled rows, which one stray score cannot "
                "move. At 1, k is the maximum over all training rows.")
        .above(0)
        .at_most(1);
  }

  void fit(const FitInput& data) override {
    h_.fit(data);
    const arma::vec h = h_.training_scores(data);
    k_ = quantile_ < 1 ? numerics::weighted_quantile(h, data.weight % data.target, quantile_)
                       : h.elem(arma::find(data.weight)).max();
    k_ = std::max(k_, numerics::probability_margin);
    context().report("k", k_);
  }

  arma::vec propensity(const Features& x) const override { return arma::sqrt(k_ * h_.predict(x)); }

  arma::vec class_posterior(const Features& x) const override {
    return arma::clamp(arma::sqrt(h_.predict(x) / k_), 0, 1);
  }

  arma::vec out_of_sample(const FitInput& data) const override {
    return arma::sqrt(k_ * h_.out_of_sample(data));
  }

  void state(Archive& archive) override {
    archive("posterior", h_);
    archive("k", k_);
  }

 private:
  Child<LabelPosterior> h_;
  double quantile_ = 1;
  double k_ = 0;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::ProbabilisticGap)
