// Local Certainty (Gerych et al. 2022, equation 7). Where classes do not overlap, y(x) is 1 at
// every positive, so there h = y e is the propensity itself.
#include "propense/plugin.hpp"

namespace propense {
namespace {

class LocalCertainty final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("lc", "Local Certainty: the propensity is the chance of being labeled.");
    about.assumption("The features decide the class: positives and negatives do not overlap.");
    about.citation(
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI.");
    about.capabilities({can::weights, can::sparse_input, can::out_of_sample, can::groups});
    about.child("posterior", h_, "gp", "The model of h(x) = P(s=1 | x).");
    about.flag("out_of_sample", is_out_of_sample_,
               "Give a learner each row's e from a fit without that row. Otherwise that is done "
               "only if the posterior overfits.");
  }

  void fit(const FitInput& data) override { h_.fit(data); }

  arma::vec propensity(const Features& x) const override { return h_.predict(x); }

  arma::vec out_of_sample(const FitInput& data) const override {
    return is_out_of_sample_ ? h_.out_of_sample(data) : h_.training_scores(data);
  }

  void state(Archive& archive) override { archive("posterior", h_); }

 private:
  Child<LabelPosterior> h_;
  bool is_out_of_sample_ = true;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::LocalCertainty)
