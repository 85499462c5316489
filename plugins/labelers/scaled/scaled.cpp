// The setting of the probabilistic gap: e(x) = k y(x), with y fitted to the true classes.
#include "../constant/label_frequency.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Scaled final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("scaled", "Labels a positive in proportion to how clearly it is one.");
    about.assumption("The propensity is a multiple of the class posterior.");
    about.citation(
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI.");
    about.capabilities({can::sparse_input});
    about.child("model", y_, "logistic", "The model of y(x).");
    about.number("k", k_, "The multiple; auto draws it uniformly from 0.3 to 0.8.")
        .above(0)
        .at_most(1);
    labelers::declare_label_frequency(about, c_);
  }

  arma::vec propensity(const FitInput& data) override {
    if (k_ && c_) throw InputError("give k or c, not both: each fixes the other");
    const double k = k_.value_or(context().random("k").uniform(0.3, 0.8));
    if (!c_) context().report("k", k);
    y_.fit(data);
    return labelers::scaled_to(c_, k * y_.predict(data.x), data, context());
  }

 private:
  Child<LabelPosterior> y_;
  std::optional<double> k_;
  std::optional<double> c_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Scaled)
