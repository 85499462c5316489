#include "common/stacked_product.hpp"

#include <numeric>

#include "common/product_evidence.hpp"
#include "numerics/probability.hpp"

namespace propense::common {
namespace {

// Normal priors. They matter up to a few hundred labeled rows, where the level of e is
// otherwise poorly known. The class design is explained at `class_design`.
constexpr double intercept_deviation = 1.4;
constexpr double slope_mean = 4;
constexpr double slope_deviation = 3.2;
constexpr double contrast_deviation = 1.4;
constexpr double class_term_deviation = 1;
constexpr double propensity_intercept_deviation = 1;

arma::vec repeated(arma::uword count, double value) { return {count, arma::fill::value(value)}; }

// The variance of the mean of y: the delta method for the coefficients, plus the draw of the rows.
double prevalence_variance(const arma::mat& design, const ProductFit& fit, double power) {
  const arma::vec fitted = numerics::sigmoid(arma::vec(design.t() * fit.beta));
  const arma::vec y = arma::pow(fitted, power);
  const arma::vec gradient = design * (power * y % (1 - fitted)) / y.n_elem;
  return arma::dot(gradient, fit.beta_covariance * gradient) + arma::var(y) / y.n_elem;
}

// The log marginal likelihood of labels that ignore the features, under a uniform prior.
double log_evidence_of_chance(const arma::vec& s) {
  const double rows = s.n_elem;
  const double labeled = arma::accu(s);
  const double share = (labeled + 1) / (rows + 2);
  return labeled * std::log(share) + (rows - labeled) * std::log1p(-share) +
         std::log(2 * arma::datum::pi * share * (1 - share) / rows) / 2;
}

}  // namespace

arma::vec StackedProduct::fit_plan(const FitInput& data, const StackPlan& plan) {
  scored_columns_ = plan.scored_columns;
  arma::mat logits = scores_.fit(context(), data.x.select_columns(scored_columns_), data.target);
  // One scale for all, so that a model that found little counts for little.
  logit_centre_ = arma::mean(logits, 1);
  logit_scale_ = std::max(arma::stddev(logits, 1, 1).max(), 0.02);
  const ColumnMoments moments(data.x);
  class_terms_ = LinearTerms(moments, plan.class_columns);
  propensity_terms_ = LinearTerms(moments, plan.propensity_columns);
  const arma::mat design = class_design(std::move(logits), data.x);
  const arma::vec beta_deviation =
      arma::join_cols(arma::vec{intercept_deviation, slope_deviation},
                      repeated(scores_.count(), contrast_deviation),
                      repeated(class_terms_.count(), class_term_deviation));

  const arma::uword count = plan.hypotheses.size();
  beta_.zeros(design.n_rows, count);
  gamma_.zeros(propensity_terms_.count() + 1, count);
  class_powers_.zeros(count);
  arma::vec log_evidence(count);
  arma::vec variance(count);
  numerics::Convergence end{.stop = numerics::Stop::converged};
  const LinearTerms none;
  for (arma::uword k = 0; k < count; ++k) {
    const Hypothesis& hypothesis = plan.hypotheses[k];
    const LinearTerms& terms = hypothesis.spread > 0 ? propensity_terms_ : none;
    const arma::vec deviation =
        arma::join_cols(beta_deviation, arma::vec{propensity_intercept_deviation},
                        repeated(terms.count(), hypothesis.spread));
    arma::vec mean(deviation.n_elem);
    mean[1] = slope_mean;
    // Each starts afresh: from another's end, a column with both roles would stay on the side
    // where that one put it.
    arma::vec start = mean / 2;
    start[design.n_rows] = numerics::logit(std::min(0.9, 2 * arma::mean(data.target)));
    const ProductFit fit = fit_product(
        context(), {design, data.x, terms, data.target, mean, deviation, data.prevalence}, start);

    beta_.col(k) = fit.beta;
    gamma_.col(k).head(fit.gamma.n_elem) = fit.gamma;
    class_powers_[k] = hypothesis.class_power;
    log_evidence[k] = fit.log_evidence;
    variance[k] = prevalence_variance(design, fit, hypothesis.class_power);
    end.iterations += fit.end.iterations;
    end.stop = std::max(end.stop, fit.end.stop);
    if (k == 0 || fit.log_evidence > log_evidence.head(k).max()) end.objective = fit.end.objective;
  }
  probabilities_ = arma::normalise(arma::exp(log_evidence - log_evidence.max()), 1);

  numerics::report(context(), end, nullptr);
  if (end.stop == numerics::Stop::iteration_limit) context().warn("did not converge");
  if (log_evidence.max() < log_evidence_of_chance(data.target) + std::log(20.0)) {
    context().warn(
        "the columns predict the label little better than chance, so the scores are guesses");
  }
  context().report(PROPENSE_RESULT_PREVALENCE_ERROR,
                   data.prevalence ? 0 : std::sqrt(arma::dot(probabilities_, variance)));
  const arma::vec beta = beta_ * probabilities_;
  const arma::vec contrasts = beta.subvec(2, scores_.count() + 1);
  context().report_numbers(
      "posterior_slopes",
      (contrasts - arma::mean(contrasts) + beta[1] / scores_.count()) / logit_scale_);
  return probabilities_;
}

void StackedProduct::state(Archive& archive) {
  scores_.state(archive);
  archive("scored_columns", scored_columns_);
  archive("logit_centre", logit_centre_);
  archive("logit_scale", logit_scale_);
  class_terms_.state(archive, "class_terms");
  propensity_terms_.state(archive, "propensity_terms");
  archive("beta", beta_);
  archive("gamma", gamma_);
  archive("class_powers", class_powers_);
  archive("probabilities", probabilities_);
  const arma::uword count = probabilities_.n_elem;
  archive.require(
      logit_centre_.n_elem == scores_.count() && class_powers_.n_elem == count &&
          arma::size(beta_) == arma::size(2 + scores_.count() + class_terms_.count(), count) &&
          arma::size(gamma_) == arma::size(1 + propensity_terms_.count(), count),
      "the coefficients do not match their terms");
}

// One column a sample: 1, the models' mean logit, each one's contrast with that mean, the class
// terms. The mean's slope is left nearly free and the contrasts' are shrunk, so the models count
// alike until the labels say otherwise.
arma::mat StackedProduct::class_design(arma::mat logits, const Features& x) const {
  logits.each_col() -= logit_centre_;
  logits /= logit_scale_;
  const arma::rowvec mean = arma::mean(logits, 0);
  logits.each_row() -= mean;
  arma::mat design = class_terms_(x);
  design.insert_rows(1, arma::mat(arma::join_cols(mean, logits)));
  return design;
}

arma::mat StackedProduct::predict(const Features& x) const {
  arma::mat result(x.rows(), 2);
  context().parallel_blocks(x.rows(), stack_block_rows, [&](arma::uword first, arma::uword count) {
    const Features block = x.slice(first, count);
    const arma::mat a = class_design(scores_(block.select_columns(scored_columns_)), block);
    const arma::mat b = propensity_terms_(block);
    for (arma::uword i = 0; i < count; ++i) {
      // Not by BLAS, whose last digit depends on a row's place in the block.
      const auto factor = [i](const arma::mat& design, const double* coefficients) {
        return numerics::sigmoid(
            std::inner_product(design.begin_col(i), design.end_col(i), coefficients, 0.0));
      };
      for (arma::uword k = 0; k < probabilities_.n_elem; ++k) {
        const double fitted = factor(a, beta_.colptr(k));
        const double y = std::pow(fitted, class_powers_[k]);
        const double e = factor(b, gamma_.colptr(k)) * (y > 0 ? fitted / y : 1);
        result.at(first + i, 0) += probabilities_[k] * y;
        result.at(first + i, 1) += probabilities_[k] * e;
      }
    }
  });
  return arma::clamp(result, 0, 1);  // the probabilities sum to 1 only within rounding
}

}  // namespace propense::common
