// The default: a propensity that varies only as far as the labels or the column roles support.
//
//   h(x) = sigma(beta.a) sigma(gamma.b)
//
// The class factor's terms a are the out-of-sample logits of several models of the label. Where
// they are highest y nears 1, and the level at which h then stops rising is the propensity. A free
// e(x) would soak up whatever y(x) fails to fit. So its terms b are the features themselves, under
// a tight prior, and several widths of that prior are weighed against a constant.
//
// It is no more flexible for these reasons. A linear e under one wide prior, or a forest as a term
// of e, overstates the prevalence. So does a class power below 1 in every fit, where e is constant.
// Refitting the posteriors to imputed classes would let a row's label leak back through its
// neighbours.
#include "propense/numerics/column_roles.hpp"
#include "propense/numerics/subsets.hpp"
#include "propense/plugin.hpp"
#include "steps.hpp"

namespace propense::stack {
namespace {

class Auto final : public StackedEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("auto", "A propensity that varies only as far as the evidence supports");
    about.assumption(
        "Some rows are almost surely positive, and the chance of a positive being labeled varies "
        "much less than the chance of being positive, or with other columns.");
    about.citation("Propense's own");
    about.capabilities({can::weights, can::class_posterior, can::sparse_input,
                        can::known_prevalence, can::column_roles, can::samples_rows,
                        can::samples_columns});
    scores_.declare(about);
    priors_.declare(about);
    about.number("spread", spread_, "The widest prior standard deviation of logit e between rows")
        .above(0);
    about.number("class_power", class_power_, "Where e varies, y is the class factor to this power")
        .above(0)
        .at_most(1);
    about.number("spread_with_roles", spread_with_roles_, "Replaces spread if roles are named")
        .above(0);
    about
        .number("class_term_deviation", priors_.class_term_deviation,
                "The prior standard deviation of logit y's slope on a column with both roles")
        .above(0);
  }

  void fit(const FitInput& given) override {
    const FitInput all = effective_rows(given);
    const arma::uvec of_class = numerics::columns_or_all(all.x, all.class_columns);
    const arma::uvec of_propensity = numerics::columns_or_all(all.x, all.propensity_columns);
    const arma::uvec class_only = without(of_class, of_propensity);
    const bool has_roles = !class_only.is_empty();
    regions_.find(has_roles ? all : numerics::examples(all));
    FitInput data = all;
    if (!regions_.is_empty()) {
      data.weight(arma::find(regions_.hold(all.x))).zeros();
      data = rows_with_weight(data);
    }

    const arma::uvec of_both =
        without(arma::intersect(of_class, of_propensity), regions_.columns());
    const arma::mat a =
        score_out_of_sample(data, has_roles ? Columns{class_only, of_both, of_propensity}
                                            : Columns{of_class, {}, of_propensity});
    const auto weigh_hypotheses = [&] {
      const arma::vec start = best_start(data, a);
      std::vector<Explanation> explanations;
      for (const auto& hypothesis : has_roles ? with_roles() : without_roles(data)) {
        explanations.push_back(explain(data, a, start, hypothesis));
      }
      average(data, explanations);
    };
    weigh_hypotheses();

    // Held to a prevalence that the labels contradict, e would take over the class and turn the
    // ranking round. So the order of the rows is that of a fit which was not told.
    if (given.prevalence) {
      const arma::mat held = class_and_propensity(all.x);
      data.prevalence.reset();
      weigh_hypotheses();
      move_to_prevalence(all, held);
    }

    context().report("constant_propensity_probability", probabilities_[0]);
    if (!data.has_roles()) context().report(PROPENSE_RESULT_CONTAINS, "plateau");
  }

 private:
  // The scores have seen every column, so they hold a part of e. A propensity that varies at all is
  // taken to rise with the class too, as in `pg`, whose power is 0.5. A known prevalence leaves no
  // room for that guess.
  std::vector<Hypothesis> without_roles(const FitInput& data) const {
    const double power = data.prevalence ? 1 : class_power_;
    return {{0}, {spread_ / 2, power}, {spread_, power}};
  }

  // The scores are blind to the propensity's columns, so e can be given far more freedom.
  std::vector<Hypothesis> with_roles() const {
    return {{0}, {spread_with_roles_ / 4}, {spread_with_roles_ / 2}, {spread_with_roles_}};
  }

  double spread_ = 0.5;
  double class_power_ = 0.8;
  double spread_with_roles_ = 2;
};

}  // namespace
}  // namespace propense::stack

PROPENSE_PLUGIN(propense::stack::Auto)
