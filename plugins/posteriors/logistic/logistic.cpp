// Logistic regression: P(target | x) = sigmoid(slopes . x + intercept).
#include "propense/numerics/logistic.hpp"

#include "propense/numerics/linear.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/plugin.hpp"

namespace propense {
namespace {

class Logistic final : public LabelPosterior {
 public:
  void declare(Declaration& about) override {
    about.name("logistic", "Logistic regression with a ridge penalty, and a lasso one on request.");
    about.assumption("The log odds are linear in the features.");
    about.citation("Cox (1958). The regression analysis of binary sequences. JRSS B 20(2).");
    about.capabilities({can::weights, can::soft_targets, can::targets_above_one, can::warm_start,
                        can::sparse_input});
    about.number("l2", penalty_.l2, "Adds l2/2 times the squared slopes to the summed log loss.")
        .at_least(0);
    about.number("l1", penalty_.l1, "Adds l1 times the absolute slopes, which sets weak ones to 0.")
        .at_least(0);
    about.integer("max_iterations", options_.max_iterations, "The most steps of the solver.")
        .at_least(1);
    about
        .number("tolerance", options_.tolerance,
                "Stop when a step would gain less than this share.")
        .above(0);
  }

  void fit(const FitInput& data) override {
    if (!data.warm_start) model_ = {};
    if (!data.warm_start && data.step_limit == 0 && has_few_rows(data.x)) start_in_row_space(data);
    auto options = options_;
    if (data.step_limit > 0)
      options.max_iterations = std::min(data.step_limit, options.max_iterations);
    const auto end = model_.fit(context(), data.x, data.target, data.weight, penalty_, options);

    numerics::report(context(), end, data.step_limit > 0 ? nullptr : "max_iterations");
    context().report(PROPENSE_RESULT_PENALTY, penalty_(model_.coefficients));
    context().report_numbers("coefficients", model_.coefficients.head(data.x.columns()));
    context().report("intercept", model_.coefficients.back());
    if (numerics::weighted_mean(data.target, data.weight) > 1) {
      context().warn("the targets average more than 1, so every row is called positive");
    }
  }

  arma::vec predict(const Features& x) const override {
    return numerics::linear_probabilities(context(), x, model_.coefficients);
  }

  void state(Archive& archive) override { archive("coefficients", model_.coefficients); }

 private:
  bool has_few_rows(const Features& x) const {
    const auto entries_in_a_row = static_cast<arma::uword>(x.entries()) / x.rows();
    return penalty_.l1 == 0 && penalty_.l2 > 0 && x.rows() <= 500 &&
           entries_in_a_row > 2 * x.rows() && 4 * entries_in_a_row > x.columns();
  }

  // Under a ridge penalty the slopes are a combination X' a of the rows. With R'R = X X', the
  // columns of R are the rows in as many dimensions as there are rows, and their slopes are R a.
  void start_in_row_space(const FitInput& data) {
    const arma::uvec rows = arma::find(data.weight);
    const arma::mat samples = data.x.select_rows(rows).samples(0, rows.n_elem);
    arma::mat gram = samples.t() * samples;
    gram.diag() *= 1 + 1e-11;
    const arma::mat factor = numerics::cholesky_with_ridge(gram);
    numerics::LogisticFit reduced;
    reduced.fit(context(), Features::from_samples(factor), data.target(rows), data.weight(rows),
                penalty_, options_);
    const arma::vec a =
        numerics::solve_cholesky(factor, factor.t() * reduced.coefficients.head(rows.n_elem));
    model_.coefficients = arma::join_cols(samples * a, reduced.coefficients.tail(1));
  }

  numerics::Penalty penalty_;
  numerics::MinimiserOptions options_;
  numerics::LogisticFit model_;
};

}  // namespace
}  // namespace propense

PROPENSE_PLUGIN(propense::Logistic)
