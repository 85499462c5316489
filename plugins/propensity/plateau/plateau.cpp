// A constant propensity, read off where the label posterior levels out: h = c sigma(a.z + b), with
// z the out-of-sample logits of several models of h. Where they are highest y nears 1, and h nears
// c.
#include "common/stacked_product.hpp"
#include "propense/plugin.hpp"

using namespace propense;

namespace {

class Plateau : public common::StackedProduct {
 public:
  void declare(Declaration& about) override {
    about.name("plateau", "A constant propensity, from the level at which labeling stops rising");
    about.assumption(
        "Every positive is equally likely to be labeled, and some rows are almost surely "
        "positive.");
    about.citation("Propense's own; the assumption is that of Elkan and Noto, KDD 2008");
    about.capabilities({can::class_posterior, can::sparse_input, can::known_prevalence});
    declare_stack(about);
  }

  void fit(const FitInput& data) override { fit_plan(data, {.hypotheses = {{.spread = 0}}}); }
};

}  // namespace

PROPENSE_PLUGIN(Plateau)
