// Selected completely at random: e(x) = c.
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Constant final : public LabelGenerator {
 public:
  void declare(Declaration& about) override {
    about.name("constant", "Labels every positive with the same chance.");
    about.assumption("Labeling does not depend on the features.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression approach "
        "to biased positive-unlabeled data. ECAI. Scenario 1.");
    about.capabilities({can::sparse_input});
    about.number("c", c_, "The label frequency.").above(0).at_most(1);
  }

  arma::vec propensity(const FitInput& data) override {
    return {data.x.rows(), arma::fill::value(c_)};
  }

 private:
  double c_ = 0.5;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Constant)
