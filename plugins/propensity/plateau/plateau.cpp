// A constant propensity, read off where the label posterior levels out: h = c sigma(a.z + b).
#include "model/estimator.hpp"
#include "propense/plugin.hpp"

namespace propense::plateau {
namespace {

class Plateau : public Estimator {
 public:
  void declare(Declaration& about) override {
    about.name("plateau", "A constant propensity, from the level at which labeling stops rising");
    about.assumption(
        "Every positive is equally likely to be labeled, and some rows are almost surely "
        "positive.");
    about.citation("Propense's own; the assumption is that of Elkan and Noto, KDD 2008");
    about.capabilities({can::class_posterior, can::sparse_input, can::known_prevalence});
    declare_parameters(about);
  }

  void fit(const FitInput& data) override { fit_plan(data, {.hypotheses = {Hypothesis{}}}); }
};

}  // namespace
}  // namespace propense::plateau

PROPENSE_PLUGIN(propense::plateau::Plateau)
