// JOINT (Furmanczyk et al. 2023): y = sigmoid(beta . x) and e = sigmoid(gamma . x) maximise
// sum s log(y e) + (1 - s) log(1 - y e), less a penalty. This is not concave, hence several starts,
// and it cannot tell y from e, hence a rule for which is which.
//
// The penalties and the optimiser are ours. In place of the paper's MM algorithm, Fisher scoring
// runs from each start. On large data the starts are compared on a sample, and only the best goes
// on to all rows.
//
// The paper takes the factor with the larger absolute coefficients, intercept included, for the
// class. A low propensity has a large intercept, so that rule often errs. Ours assumes that the
// class says more about who is labeled than the propensity does. A known prevalence is met as in
// sar_em. It overrules either rule if the two readings then fit it unequally, which they do not
// when it is near the mean propensity.
#include <fmt/format.h>

#include "logistic_product.hpp"
#include "propense/numerics/column_roles.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense::joint {
namespace {

using Roles = std::array<arma::uvec, 2>;

// Good enough for a starting point.
const numerics::MinimiserOptions roughly{.max_iterations = 100, .tolerance = 1e-7};

// A fit, with a claim as to which factor is the class: the first.
struct Reading {
  arma::mat coefficients;
  numerics::Convergence end;
};

// Only a known prevalence can make one reading fit better than its swap. The labels say little
// about the level of either factor, so it takes a wide margin of log likelihood to count.
bool is_decisive(const Reading& one, const Reading& other) {
  return std::abs(one.end.objective - other.end.objective) > 10;
}

class Joint final : public PropensityEstimator {
 public:
  void declare(Declaration& about) override {
    about.name("joint", "JOINT: two logistic models, fitted together by maximum likelihood.");
    about.assumption(
        "The class and the propensity are both logistic in the features. Column roles, or else "
        "the swap rule, say which is which.");
    about.citation(
        "Furmanczyk, Mielniczuk, Rejchel and Teisseyre (2023). Double logistic regression "
        "approach to biased positive-unlabeled data. ECAI.");
    about.capabilities({can::weights, can::sparse_input, can::column_roles, can::class_posterior,
                        can::known_prevalence});
    about.number("l2", penalty_.l2, "Adds l2/2 times the squared slopes of both models.")
        .at_least(0);
    about.number("l1", penalty_.l1, "Adds l1 times their absolute slopes, which selects features.")
        .at_least(0);
    about.flag("constant_propensity", constant_propensity_, "Give the propensity no slopes.");
    about.choice("swap_rule", swap_rule_, {"separation", "l1_norm"},
                 "Which factor is the class when nothing else tells: the one whose mean over the "
                 "labeled rows most exceeds its mean over all, or the one with the larger "
                 "coefficients (the paper's rule).");
    about.flag("swap", swap_, "Take the reading that the swap rule rejects.");
    about.integer("starts", starts_, "How many starting points to try.").at_least(1).at_most(1000);
    about.integer("max_iterations", options_.max_iterations, "The most steps from one start.")
        .at_least(1);
    about.number("tolerance", options_.tolerance, "Stop when a step promises less than this share.")
        .above(0);
  }

  void fit(const FitInput& data) override {
    const Roles roles{numerics::columns_or_all(data.x, data.class_columns),
                      constant_propensity_
                          ? arma::uvec()
                          : numerics::columns_or_all(data.x, data.propensity_columns)};
    const bool is_symmetric = std::ranges::equal(roles[0], roles[1]);
    if (swap_ && !is_symmetric) {
      throw InputError(
          "swap has no second reading to take: column roles or a constant propensity already say "
          "which factor is the class");
    }
    FitInput pilot = pilot_sample(context(), data);
    if (is_symmetric) pilot.prevalence.reset();  // or it would favour one reading too early
    const arma::mat start =
        product(pilot, roles).best_start(starting_points(pilot, roles), options_);

    const auto model = product(data, roles);
    const auto fitted_from = [&](arma::mat coefficients) {
      const auto end = model.fit(coefficients, options_);
      return Reading{std::move(coefficients), end};
    };
    Reading best = fitted_from(start);
    if (is_symmetric) {
      Reading other = data.prevalence ? fitted_from(arma::fliplr(start))
                                      : Reading{arma::fliplr(best.coefficients), best.end};
      if (prefers(data, other, best) != swap_) std::swap(best, other);
      report_other_reading(data, best, other);
    }
    coefficients_ = best.coefficients;

    numerics::report(context(), best.end, "max_iterations");
    const double penalty = penalty_(coefficients_.col(0)) + penalty_(coefficients_.col(1));
    context().report("log_likelihood", penalty - best.end.objective);
    context().report("prevalence", prevalence(data, best));
    report_by_factor(coefficients_, "coefficients", "intercept");
    report_by_factor(model.standard_errors(coefficients_), "standard_errors",
                     "intercept_standard_error");
  }

  arma::vec class_posterior(const Features& x) const override { return factor(x, 0); }
  arma::vec propensity(const Features& x) const override { return factor(x, 1); }

  void state(Archive& archive) override {
    archive("coefficients", coefficients_);
    archive.require(coefficients_.n_cols == 2, "there are not two factors");
  }

 private:
  LogisticProduct product(const FitInput& data, const Roles& roles) const {
    return {context(), data, roles, penalty_};
  }

  arma::vec factor(const Features& x, arma::uword which) const {
    return numerics::linear_probabilities(context(), x, coefficients_.col(which));
  }

  arma::vec class_scores(const FitInput& data, const Reading& reading) const {
    return numerics::linear_probabilities(context(), data.x, reading.coefficients.col(0));
  }

  double prevalence(const FitInput& data, const Reading& reading) const {
    return numerics::weighted_mean(class_scores(data, reading), data.weight);
  }

  // The classifier of TM SIMPLE: with e = (1 + h) / 2, P(y=1 | s=0, x) is h / (1 + h).
  arma::vec simple_classifier(const FitInput& data) const {
    const arma::vec& s = data.target;
    numerics::LogisticFit model;
    model.fit(context(), data.x, s, data.weight, penalty_, roughly);
    const arma::vec h = numerics::linear_probabilities(context(), data.x, model.coefficients);
    model.fit(context(), data.x, s + (1 - s) % h / (1 + h), data.weight, penalty_, roughly);
    return model.coefficients;
  }

  // None has beta = gamma, from where the two factors would never part.
  std::vector<arma::mat> starting_points(const FitInput& data, const Roles& roles) const {
    const arma::vec simple = simple_classifier(data);
    std::vector<arma::mat> starts{arma::join_rows(simple, 0 * simple)};
    if (starts_ == 1) return starts;
    // The best constant propensity, so that the fit cannot end up worse than that simpler model.
    starts.push_back(starts.front());
    product(data, {roles[0], {}}).fit(starts.back(), roughly);
    // Random ways to share the naive trend out between the factors.
    for (Random random = context().random("starts"); std::ssize(starts) < starts_;) {
      arma::vec apart(simple.n_elem);
      apart.imbue([&] { return random.normal(); });
      const arma::vec scores = numerics::linear_scores(context(), data.x, apart);
      apart.back() -= arma::mean(scores);
      apart /= std::max(arma::stddev(scores), 1.0);
      starts.emplace_back(arma::join_rows(simple + apart, simple - apart));
    }
    return starts;
  }

  bool prefers(const FitInput& data, const Reading& one, const Reading& other) const {
    if (is_decisive(one, other)) return one.end.objective < other.end.objective;
    const auto claim = [&](const Reading& reading) {
      if (swap_rule_ == "l1_norm") return arma::norm(reading.coefficients.col(0), 1);
      const arma::vec y = class_scores(data, reading);
      return numerics::weighted_mean(y, data.weight % data.target) -
             numerics::weighted_mean(y, data.weight);
    };
    return claim(one) > claim(other);
  }

  void report_other_reading(const FitInput& data, const Reading& taken,
                            const Reading& other) const {
    const std::string advice = fmt::format(
        "Settle it by naming class_features and propensity_features, or set swap to {} for the "
        "other reading",
        !swap_);
    if (data.prevalence) {
      const double gap = arma::abs(class_scores(data, taken) - class_scores(data, other)).max();
      if (is_decisive(taken, other) || gap < 0.01) return;
      context().warn(
          "the known prevalence fits about as well with the class and the propensity swapped. " +
          advice);
      return;
    }
    context().report(PROPENSE_RESULT_SWAPPED_PREVALENCE, prevalence(data, other));
    context().warn(
        fmt::format("the labels cannot tell the class from the propensity: the prevalence is "
                    "{:.3f} as read here, and {:.3f} with the two swapped. {}",
                    prevalence(data, taken), prevalence(data, other), advice));
  }

  void report_by_factor(const arma::mat& values, const char* slopes, const char* intercept) const {
    for (arma::uword which = 0; which < values.n_cols; ++which) {
      const std::string prefix = which == 0 ? "class_" : "propensity_";
      const arma::vec column = values.col(which);
      context().report_numbers((prefix + slopes).c_str(), column.head(column.n_elem - 1));
      context().report((prefix + intercept).c_str(), column.back());
    }
  }

  numerics::Penalty penalty_;
  numerics::MinimiserOptions options_;
  bool constant_propensity_ = false;
  std::string swap_rule_ = "separation";
  bool swap_ = false;
  std::int64_t starts_ = 6;
  arma::mat coefficients_;  // beta and gamma, side by side
};

}  // namespace
}  // namespace propense::joint

PROPENSE_PLUGIN(propense::joint::Joint)
