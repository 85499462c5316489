// A propensity in the order of the class posterior, but no multiple of it: e(x) = k y(x)^power.
#include "../constant/label_frequency.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Monotone final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("monotone", "Labels clearer positives more often, but not in proportion.");
    about.assumption("The propensity rises with the class posterior.");
    about.citation(
        "Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022). Recovering the propensity "
        "score from biased positive unlabeled data. AAAI. Additional experiments; the form is "
        "ours.");
    about.capabilities({can::sparse_input});
    about.number("power", power_, "The exponent of y(x).").above(0);
    about.number("k", k_, "The chance of a sure positive; auto draws it from 0.3 to 0.8.")
        .above(0)
        .at_most(1);
    about.child("model", y_, "logistic", "The model of y(x).");
    labelers::declare_label_frequency(about, c_);
  }

  arma::vec propensity(const FitInput& data) override {
    if (k_ && c_) throw InputError("give k or c, not both: each fixes the other");
    y_.fit(data);
    const double k = k_.value_or(context().random("k").uniform(0.3, 0.8));
    if (!c_) context().report("k", k);
    return labelers::scaled_to(c_, k * arma::pow(y_.predict(data.x), power_), data, context());
  }

 private:
  double power_ = 2;
  std::optional<double> k_;
  Child<LabelPosterior> y_;
  std::optional<double> c_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Monotone)
