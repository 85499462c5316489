#include "steps.hpp"

#include <numeric>

#include "idle_categories.hpp"
#include "propense/numerics/column_roles.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propense/numerics/subsets.hpp"

namespace propense::stack {
namespace {

arma::vec repeated(arma::uword count, double value) { return {count, arma::fill::value(value)}; }

// The log marginal likelihood of labels that ignore the features, under a uniform prior.
double log_evidence_of_chance(const FitInput& data) {
  const double rows = arma::accu(data.weight);
  const double labeled = arma::dot(data.weight, data.target);
  const double share = (labeled + 1) / (rows + 2);
  return labeled * std::log(share) + (rows - labeled) * std::log1p(-share) +
         std::log(2 * arma::datum::pi * share * (1 - share) / rows) / 2;
}

// p_hidden has the odds y (1 - e) / (1 - y).
arma::vec hidden_log_odds(const arma::mat& y_and_e) {
  return numerics::logit(arma::vec(y_and_e.col(0))) + numerics::log_probability(1 - y_and_e.col(1));
}

}  // namespace

arma::uvec without(const arma::uvec& columns, const arma::uvec& others) {
  std::vector<arma::uword> rest;
  const arma::uvec ascending = arma::sort(others);
  std::ranges::set_difference(columns, ascending, std::back_inserter(rest));
  return {rest};
}

FitInput rows_with_weight(const FitInput& data) {
  FitInput rows = data;
  if (arma::all(data.weight)) return rows;
  const FitInput counted = numerics::examples(data, arma::find(data.weight));
  std::tie(rows.x, rows.target, rows.weight, rows.group) =
      std::tie(counted.x, counted.target, counted.weight, counted.group);
  return rows;
}

FitInput effective_rows(const FitInput& data) {
  constexpr double most_listings = 20;
  FitInput rows = rows_with_weight(data);
  double squares = 0;
  for (const double weight : rows.weight) squares += weight * (weight > most_listings ? 1 : weight);
  rows.weight *= std::min(1.0, arma::accu(rows.weight) / squares);
  return rows;
}

void Priors::declare(Declaration& about) {
  const auto deviation = [&](const char* name, double& member, const std::string& of) {
    about.number(name, member, ("The prior standard deviation of " + of).c_str()).above(0);
  };
  deviation("intercept_deviation", intercept_deviation, "the intercept of logit y");
  about.number("slope_mean", slope_mean, "The prior mean of logit y's slope on the mean score");
  deviation("slope_deviation", slope_deviation, "that slope");
  deviation("contrast_deviation", contrast_deviation, "each posterior's own further slope");
  deviation("propensity_deviation", propensity_deviation, "the intercept of logit e");
}

arma::mat StackedEstimator::score_out_of_sample(const FitInput& data, const Columns& columns) {
  const arma::uvec idle = idle_categories(data);
  const arma::uvec telling = without(numerics::columns_or_all(data.x, columns.scored), idle);
  scored_columns_ = idle.is_empty() || telling.is_empty() ? columns.scored : telling;
  hidden_line_.reset();
  FitInput scored = numerics::examples(data);
  scored.x = data.x.select_columns(scored_columns_);
  arma::mat logits = scores_.fit(context(), scored);
  // One scale for all, so that a model that found little counts for little.
  logit_centre_ = arma::mean(logits, 1);
  logit_scale_ = std::max(arma::stddev(logits, 1, 1).max(), 0.02);
  const ColumnMoments moments(data.x);
  class_terms_ = LinearTerms(moments, without(columns.of_class, idle));
  propensity_terms_ = LinearTerms(moments, without(columns.of_propensity, idle));
  return class_terms(std::move(logits), data.x);
}

// A few labeled rows may by chance score low when they are held out. That is no reason to rank the
// rows that are unlike them first, so y then rises gently with the models' mean.
ProductFit StackedEstimator::fit_from(const arma::vec& start, const FitInput& data,
                                      const arma::mat& a, double spread) const {
  constexpr double least_slope = 0.05;
  ProductFit fit = fit_under(priors_, start, data, a, spread);
  if (fit.beta[1] >= least_slope || arma::accu(data.target) >= 50) return fit;
  Priors held = priors_;
  held.slope_mean = least_slope;
  held.slope_deviation = held.contrast_deviation = least_slope / 100;
  ProductFit rising = fit_under(held, start, data, a, spread);
  rising.log_evidence = fit.log_evidence;  // which is the one that other fits compare with
  return rising;
}

ProductFit StackedEstimator::fit_under(const Priors& priors, const arma::vec& start,
                                       const FitInput& data, const arma::mat& a,
                                       double spread) const {
  const LinearTerms terms = spread > 0 ? propensity_terms_ : LinearTerms();
  const arma::vec deviation =
      arma::join_cols(arma::join_cols(arma::vec{priors.intercept_deviation, priors.slope_deviation},
                                      repeated(scores_.count(), priors.contrast_deviation),
                                      repeated(class_terms_.count(), priors.class_term_deviation)),
                      arma::vec{priors.propensity_deviation}, repeated(terms.count(), spread));
  arma::vec mean(deviation.n_elem);
  mean[1] = priors.slope_mean;
  return fit_product(context(), {a, data, terms, mean, deviation, data.prevalence},
                     arma::join_cols(start, arma::vec(terms.count())));
}

// The posterior has several modes: a model that bends where rows are scarce can pass for a class
// that never nears 1. So a constant e is fitted from the models' mean and from each model alone.
arma::vec StackedEstimator::best_start(const FitInput& data, const arma::mat& a) const {
  const double share = numerics::weighted_mean(data.target, data.weight);
  std::vector<ProductFit> fits(scores_.count() > 1 ? 1 + scores_.count() : 1);
  context().parallel_for(fits.size(), [&](arma::uword k) {
    arma::vec start(a.n_rows + 1);
    start[1] = priors_.slope_mean / 2;
    double e = std::min(0.9, 2 * share);
    if (k > 0) {
      start[1 + k] = start[1];
      const arma::vec z = a.t() * start.head(a.n_rows);
      const arma::uvec top =
          arma::find(z >= numerics::weighted_quantile(z, data.weight, 1 - share / 2));
      e = std::clamp(numerics::weighted_mean(data.target(top), data.weight(top)), e, 0.9);
      start[0] = numerics::shift_to_mean(z, data.weight, std::min(0.9, share / e));
    }
    start.back() = numerics::logit(e);
    fits[k] = fit_from(start, data, a, 0);
  });
  const ProductFit best =
      std::ranges::min(fits, {}, [](const ProductFit& fit) { return fit.end.objective; });
  arma::vec start = arma::join_cols(best.beta, best.gamma);
  // Or a column with both roles would stay on the side where a constant e put it.
  std::fill_n(start.begin() + 2 + scores_.count(), class_terms_.count(), 0);
  return start;
}

Explanation StackedEstimator::explain(const FitInput& data, const arma::mat& a,
                                      const arma::vec& start, const Hypothesis& hypothesis) const {
  const ProductFit fit = fit_from(start, data, a, hypothesis.spread);

  // The variance is that of the coefficients, by the delta method, and of the draw of the rows.
  const double power = hypothesis.class_power;
  const arma::vec fitted = numerics::sigmoid(arma::vec(a.t() * fit.beta));
  const arma::vec y = arma::pow(fitted, power);
  const double rows = arma::accu(data.weight);
  const double prevalence = numerics::weighted_mean(y, data.weight);
  const arma::vec gradient = a * (power * data.weight % y % (1 - fitted)) / rows;
  const double variance = arma::dot(gradient, fit.beta_covariance * gradient) +
                          arma::dot(data.weight, arma::square(y - prevalence)) / (rows * rows);
  return {fit, power, prevalence, variance};
}

void StackedEstimator::average(const FitInput& data, const std::vector<Explanation>& explanations) {
  const arma::uword count = explanations.size();
  beta_.zeros(explanations[0].fit.beta.n_elem, count);
  gamma_.zeros(propensity_terms_.count() + 1, count);
  class_powers_ = standard_errors_ = arma::vec(count);
  arma::vec log_evidence(count);
  arma::vec prevalences(count);
  numerics::Convergence end{.stop = numerics::Stop::converged};
  for (arma::uword k = 0; k < count; ++k) {
    const auto& [fit, class_power, prevalence, variance] = explanations[k];
    beta_.col(k) = fit.beta;
    gamma_.col(k).head(fit.gamma.n_elem) = fit.gamma;
    class_powers_[k] = class_power;
    standard_errors_[k] = std::sqrt(variance);
    log_evidence[k] = fit.log_evidence;
    prevalences[k] = prevalence;
    end.iterations += fit.end.iterations;
    end.stop = std::max(end.stop, fit.end.stop);
  }
  probabilities_ = arma::normalise(arma::exp(log_evidence - log_evidence.max()), 1);

  end.objective = explanations[log_evidence.index_max()].fit.end.objective;
  numerics::report(context(), end, nullptr);
  if (end.stop == numerics::Stop::iteration_limit) context().warn("did not converge");
  if (log_evidence.max() < log_evidence_of_chance(data) + std::log(20.0)) {
    context().warn(
        "the columns predict the label little better than chance, so the scores are guesses");
  }
  // The variance within the hypotheses, and that between them.
  prevalences -= arma::dot(probabilities_, prevalences);
  const arma::vec variances = arma::square(standard_errors_) + arma::square(prevalences);
  context().report(PROPENSE_RESULT_PREVALENCE_ERROR,
                   data.prevalence ? 0 : std::sqrt(arma::dot(probabilities_, variances)));
  const arma::vec beta = beta_ * probabilities_;
  const arma::vec contrasts = beta.subvec(2, scores_.count() + 1);
  const arma::vec slopes = contrasts - arma::mean(contrasts) + beta[1] / scores_.count();
  context().report_numbers("posterior_slopes", scores_.by_posterior(slopes / logit_scale_));
}

void StackedEstimator::move_to_prevalence(const FitInput& data, const arma::mat& held) {
  const arma::mat own = class_and_propensity(data.x);
  const arma::vec z = hidden_log_odds(own);
  const arma::vec p = numerics::sigmoid(hidden_log_odds(held));
  const arma::vec doubt = data.weight % (p % (1 - p) + 1e-12);
  const arma::vec centred = z - numerics::weighted_mean(z, doubt);
  const double slope = arma::dot(doubt % centred, hidden_log_odds(held)) /
                       (arma::dot(doubt % centred, centred) + 1e-12);
  hidden_line_ = {0, std::clamp(slope, 0.25, 4.0)};

  // y = h + (1 - h) p_hidden.
  const arma::vec unlabeled = data.weight % (1 - own.col(0) % own.col(1));
  const double share = 1 - (1 - *data.prevalence) * arma::accu(data.weight) / arma::accu(unlabeled);
  hidden_line_[0] = numerics::shift_to_mean(arma::vec(hidden_line_[1] * z), unlabeled,
                                            std::clamp(share, 1e-9, 1 - 1e-9));
  context().report(PROPENSE_RESULT_PREVALENCE_ERROR, 0.0);
}

void StackedEstimator::state(Archive& archive) {
  scores_.state(archive);
  archive("scored_columns", scored_columns_);
  archive("logit_centre", logit_centre_);
  archive("logit_scale", logit_scale_);
  class_terms_.state(archive, "class_terms");
  propensity_terms_.state(archive, "propensity_terms");
  regions_.state(archive);
  archive("beta", beta_);
  archive("gamma", gamma_);
  archive("class_powers", class_powers_);
  archive("probabilities", probabilities_);
  if (archive.holds("standard_errors")) archive("standard_errors", standard_errors_);
  if (archive.holds("hidden_line")) archive("hidden_line", hidden_line_);
  archive.require(hidden_line_.is_empty() || hidden_line_.n_elem == 2, "a line needs two numbers");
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
arma::mat StackedEstimator::class_terms(arma::mat logits, const Features& x) const {
  logits.each_col() -= logit_centre_;
  logits /= logit_scale_;
  const arma::rowvec mean = arma::mean(logits, 0);
  logits.each_row() -= mean;
  arma::mat design = class_terms_(x);
  design.insert_rows(1, arma::mat(arma::join_cols(mean, logits)));
  return design;
}

arma::mat StackedEstimator::class_and_propensity(const Features& x) const {
  arma::mat result(x.rows(), 2);
  std::vector<arma::vec> slopes;
  for (arma::uword k = 0; k < gamma_.n_cols; ++k)
    slopes.push_back(propensity_terms_.on_features(gamma_.col(k)));
  context().parallel_blocks(x.rows(), stack_block_rows, [&](arma::uword first, arma::uword count) {
    const Features block = x.slice(first, count);
    const arma::mat a = class_terms(scores_(block.select_columns(scored_columns_)), block);
    const arma::span rows(first, first + count - 1);
    for (arma::uword k = 0; k < probabilities_.n_elem; ++k) {
      if (probabilities_[k] == 0) continue;
      arma::vec fitted(count, arma::fill::none);
      for (arma::uword i = 0; i < count; ++i) {
        // Not by BLAS, whose last digit depends on a row's place in the block.
        fitted[i] = std::inner_product(a.begin_col(i), a.end_col(i), beta_.colptr(k), 0.0);
      }
      fitted = numerics::sigmoid(std::move(fitted));
      const arma::vec y = class_powers_[k] == 1 ? fitted : arma::pow(fitted, class_powers_[k]);
      const arma::vec e = propensity_terms_.count() > 0
                              ? numerics::linear_probabilities(context(), block, slopes[k])
                              : repeated(count, numerics::sigmoid(gamma_.at(0, k)));
      result(rows, 0) += probabilities_[k] * y;
      result(rows, 1) += probabilities_[k] * (e % fitted / y);
    }
  });
  result.clamp(0, 1);  // the probabilities sum to 1 only within rounding
  result(arma::find(regions_.hold(x)), arma::uvec{1}).fill(1e-6);
  if (hidden_line_.is_empty()) return result;
  const arma::vec h = result.col(0) % result.col(1);
  const arma::vec hidden =
      numerics::sigmoid(arma::vec(hidden_line_[0] + hidden_line_[1] * hidden_log_odds(result)));
  const arma::vec y = arma::clamp(h + (1 - h) % hidden, 1e-300, 1);
  return arma::join_rows(y, arma::clamp(h / y, 0, 1));
}

}  // namespace propense::stack
