// The baseline that ignores the problem: y(x) = h(x).
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Naive final : public Learner {
 public:
  void declare(Declaration& about) override {
    about.name("naive", "Treats every unlabeled row as negative.");
    about.assumption("Every positive is labeled. If not, it still ranks well but scores too low.");
    about.citation(
        "Elkan and Noto (2008). Learning classifiers from only positive and unlabeled data. KDD.");
    about.capabilities({can::weights, can::sparse_input});
    about.child("model", model_, "logistic", "The classifier.");
  }

  void fit(const FitInput& data) override { model_.fit(data); }

  arma::vec predict(const Features& x) const override { return model_.predict(x); }

  void state(Archive& archive) override { archive("model", model_); }

 private:
  Child<LabelPosterior> model_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Naive)
