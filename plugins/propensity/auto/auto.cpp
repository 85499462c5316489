// `plateau`, with a propensity that varies as far as the labels or the column roles support.
//
// A free e(x) would soak up whatever y(x) fails to fit. So logit e is linear in the features under
// a tight prior, several widths of that prior are fitted, and their marginal likelihoods weigh
// them against a constant. docs/auto.md has the measurements behind each number here.
#include <algorithm>
#include <iterator>

#include "common/column_roles.hpp"
#include "common/stacked_product.hpp"
#include "propense/plugin.hpp"

using namespace propense;

namespace {

class Auto : public common::StackedProduct {
 public:
  void declare(Declaration& about) override {
    about.name("auto", "A propensity that varies only as far as the evidence supports");
    about.assumption(
        "Some rows are almost surely positive, and the chance of a positive being labeled varies "
        "much less than the chance of being positive, or with other columns.");
    about.citation("Propense's own");
    about.capabilities(
        {can::class_posterior, can::sparse_input, can::known_prevalence, can::column_roles});
    declare_stack(about);
  }

  void fit(const FitInput& data) override {
    const arma::vec probabilities = fit_plan(data, plan_for(data));
    context().report("constant_propensity_probability", probabilities[0]);
  }

 private:
  static common::StackPlan plan_for(const FitInput& data) {
    const arma::uvec for_class = common::columns_or_all(data.x, data.class_columns);
    const arma::uvec for_propensity = common::columns_or_all(data.x, data.propensity_columns);
    std::vector<arma::uword> class_only;
    std::ranges::set_difference(for_class, for_propensity, std::back_inserter(class_only));

    if (class_only.empty()) {
      // The scores have seen every column, so they hold a part of e. A propensity that varies at
      // all is taken to rise with the class score too, as in `pg`, whose power is 0.5. A known
      // prevalence leaves no room for that guess.
      const double power = data.prevalence ? 1 : 0.8;
      return {.scored_columns = for_class,
              .propensity_columns = for_propensity,
              .hypotheses = {{0, 1}, {0.25, power}, {0.5, power}}};
    }
    // The scores are blind to the propensity's columns, so e can be given far more freedom.
    // Columns that have both roles enter y as linear terms.
    return {.scored_columns = arma::uvec(class_only),
            .class_columns = arma::intersect(for_class, for_propensity),
            .propensity_columns = for_propensity,
            .hypotheses = {{0, 1}, {0.5, 1}, {1, 1}, {2, 1}}};
  }
};

}  // namespace

PROPENSE_PLUGIN(Auto)
