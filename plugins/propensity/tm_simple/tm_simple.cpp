// TM SIMPLE (Furmanczyk et al. 2023). Since h = y e, the propensity lies between h and 1: take the
// middle. Then fit y to w = P(y=1 | s, x) = s + (1 - s) (1 - e)/e h/(1 - h).
//
// Column roles are ours: e then comes from a fit to s on the propensity's columns, and the h in w
// from a second fit on the columns of both roles.
#include "common/factor_pair.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class TwoModelsSimple final : public common::FactorPair {
 public:
  void declare(Declaration& about) override {
    about.name("tm_simple", "One step of Two Models, with the propensity guessed as (1 + h) / 2.");
    about.assumption("At least half of the positives are labeled, everywhere. A heuristic.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression "
        "approach to biased positive-unlabeled data. ECAI.");
    declare_factors(about, "The model of h(x) = P(s=1 | x), from which e(x) follows.");
  }

 private:
  void fit_factors(const FitInput& data, common::Refitted& y, common::Refitted& h) override {
    h.fit(data.target);
    const arma::vec e = to_propensity(h.scores());
    const arma::vec full_h = data.propensity_columns.is_empty() ? h.scores() : on_both_roles(data);
    const arma::vec implied_y = arma::clamp(full_h / e, 0, 1);
    y.fit(numerics::e_step(context(), data, implied_y, e).posterior);
  }

  arma::vec to_propensity(const arma::vec& h) const override { return (1 + h) / 2; }

  // e may see only its own columns, but h depends on those of the class too.
  arma::vec on_both_roles(const FitInput& data) const {
    arma::uvec columns;
    if (!data.class_columns.is_empty()) {
      columns = arma::unique(arma::join_cols(data.class_columns, data.propensity_columns));
    }
    auto model = propensity_model().fresh(0);
    common::Refitted h(model, data, columns);
    h.fit(data.target);
    return h.scores();
  }
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::TwoModelsSimple)
