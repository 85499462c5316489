// A constant propensity, read off where the label posterior levels out: h = c sigma(beta.a), with a
// the out-of-sample logits of several models of h. Where those are highest y nears 1, and h nears
// c.
#include "../auto/steps.hpp"
#include "propense/plugin.hpp"

namespace propense::stack {
namespace {

class Plateau final : public StackedEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("plateau", "A constant propensity, from the level at which labeling stops rising");
    about.assumption(
        "Every positive is equally likely to be labeled, and some rows are almost surely "
        "positive.");
    about.citation("Propense's own; the assumption is that of Elkan and Noto, KDD 2008");
    about.capabilities({can::weights, can::class_posterior, can::sparse_input,
                        can::known_prevalence, can::samples_rows, can::samples_columns});
    scores_.declare(about);
    priors_.declare(about);
  }

  void fit(const FitInput& given) override {
    const FitInput data = effective_rows(given);
    const arma::mat a = score_out_of_sample(data, {});
    average(data, {explain(data, a, best_start(data, a), {.spread = 0})});
  }

  // The state may be that of `auto`, whose first hypothesis is this method.
  void state(Archive& archive) override {
    StackedEstimator::state(archive);
    if (!archive.loading() || standard_errors_.n_elem < 2) return;
    probabilities_ = arma::eye(probabilities_.n_elem, 1);
    context().report(PROPENSE_RESULT_PREVALENCE_ERROR, standard_errors_[0]);
  }
};

}  // namespace
}  // namespace propense::stack

PROPENSE_PLUGIN(propense::stack::Plateau)
