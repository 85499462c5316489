// The slopes come from a logistic regression on the verified rows, shrunk towards the model. The
// intercept then makes the residuals cancel when each is weighted by the number of unchecked rows
// that it stands for. So the sum of p_hidden is the regression estimator of survey sampling
// (Sarndal, Swensson and Wretman 1992), which stays consistent however wrong the model is.
#include "fitting/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "propense/numerics/shift.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::fitting {
namespace {

using Column = std::vector<double>;
using Rows = std::vector<std::int64_t>;

double label_log_odds(const Prediction& scores, std::int64_t row) {
  return statistics::log_odds(scores.p_positive[row] *
                              (scores.propensity.empty() ? 1 : scores.propensity[row]));
}

// Fills in as many terms as `terms` has room for.
void read_terms(const runtime::Matrix& x, const Prediction& scores, std::int64_t row,
                Column& terms) {
  std::ranges::fill(terms, 0);
  terms[0] = 1;
  terms[1] = statistics::log_odds(scores.p_hidden[row]);
  terms[2] = label_log_odds(scores, row);
  if (terms.size() == Calibration::score_terms) return;
  runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
    terms[Calibration::score_terms + column] = value;
  });
}

// Logistic regression of the answers on the terms, under a normal prior centred on the model.
class Regression {
 public:
  // At a `column_deviation` of 0, only the scores are terms.
  Regression(const runtime::Matrix& x, const Prediction& scores, const Rows& rows, Column answers,
             Column prior_mean, double column_deviation)
      : answers_(std::move(answers)),
        prior_mean_(std::move(prior_mean)),
        prior_deviation_{10, 0.7, 0.7} {
    const std::size_t size = Calibration::score_terms + (column_deviation > 0 ? x.columns : 0);
    prior_mean_.resize(size);
    prior_deviation_.resize(size, column_deviation);
    coefficients.resize(size);
    for (const auto row : rows) read_terms(x, scores, row, terms_.emplace_back(size));
    while (improve()) {
    }
  }

  // By Laplace's approximation.
  double log_evidence() const {
    double evidence = -loss(coefficients) - information().log_determinant() / 2;
    for (const double deviation : prior_deviation_) evidence -= std::log(deviation);
    return evidence;
  }

  Column scores() const {
    Column z;
    for (const Column& row : terms_) z.push_back(statistics::dot(row, coefficients));
    return z;
  }

  // Factored.
  statistics::Gram information() const {
    statistics::Gram gram(coefficients.size());
    for (const Column& row : terms_) {
      const double p = statistics::sigmoid(statistics::dot(row, coefficients));
      gram.add(row, p * (1 - p));
    }
    for (std::size_t j = 0; j < coefficients.size(); ++j) {
      gram.add_to_diagonal(j, std::pow(prior_deviation_[j], -2));
    }
    gram.factor();
    return gram;
  }

  // Nearly those of fits that each leave the row out. A row's own are too small.
  Column held_out_residuals() const {
    const statistics::Gram gram = information();
    Column residuals;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double z = statistics::dot(terms_[i], coefficients);
      const double p = statistics::sigmoid(z);
      const double reach = gram.inverse_form(terms_[i]);
      const double pull = reach * (answers_[i] - p) / (1 - reach * p * (1 - p));
      residuals.push_back(answers_[i] - statistics::sigmoid(z - pull));
    }
    return residuals;
  }

  Column coefficients;

 private:
  double loss(const Column& at) const {
    double total = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double z = statistics::dot(terms_[i], at);
      total += std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - answers_[i] * z;
    }
    for (std::size_t j = 0; j < at.size(); ++j) {
      total += std::pow((at[j] - prior_mean_[j]) / prior_deviation_[j], 2) / 2;
    }
    return total;
  }

  // False once there is nothing left to gain.
  bool improve() {
    Column descent(coefficients.size());
    for (std::size_t j = 0; j < descent.size(); ++j) {
      descent[j] = (prior_mean_[j] - coefficients[j]) / std::pow(prior_deviation_[j], 2);
    }
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double residual =
          answers_[i] - statistics::sigmoid(statistics::dot(terms_[i], coefficients));
      for (std::size_t j = 0; j < descent.size(); ++j) descent[j] += residual * terms_[i][j];
    }
    return statistics::newton_step(coefficients, information(), descent, 1e-8,
                                   [&](const Column& at) { return loss(at); });
  }

  std::vector<Column> terms_;
  Column answers_;
  Column prior_mean_;
  Column prior_deviation_;
};

// The columns get terms only where the answers clearly call for them.
Regression best_regression(const runtime::Matrix& x, const Prediction& scores, const Rows& rows,
                           const Column& answers, const Column& prior_mean) {
  Regression best(x, scores, rows, answers, prior_mean, 0);
  if (x.columns > 128 || std::ssize(rows) * x.columns * x.columns > 100'000'000) return best;
  double to_beat = best.log_evidence() + 2;
  for (const double deviation : {0.15, 0.4, 1.0}) {
    Regression wider(x, scores, rows, answers, prior_mean, deviation);
    const double evidence = wider.log_evidence();
    if (evidence <= to_beat) continue;
    to_beat = evidence;
    best = std::move(wider);
  }
  return best;
}

// How many unchecked rows each verified one stands for: 1 / probability - 1. Beside rows that were
// drawn with a probability, one without was picked by hand and stands for none. Empty if no row
// has a probability below 1.
Column design_weights(const tables::Dataset& data, const Rows& rows,
                      std::vector<std::string>& warnings) {
  const Column& probability = data.facts.verified_probability;
  double drawn = 0;
  double answered = 0;
  for (std::size_t row = 0; row < probability.size(); ++row) {
    if (data.facts.label[row] == 1 || !(probability[row] < 1)) continue;
    ++drawn;
    if (!std::isnan(data.facts.verified[row])) ++answered;
  }
  if (answered == 0) return {};
  if (answered < drawn) {
    warnings.push_back(fmt::format(
        "{} of the {} rows drawn for verification have no answer; the estimate assumes that they "
        "were skipped at random",
        drawn - answered, drawn));
  }
  Column weights;
  for (const auto row : rows) {
    weights.push_back(probability[row] < 1 ? drawn / answered / probability[row] - 1 : 0);
  }
  return weights;
}

// Rows that were checked because they looked suspicious have telltale scores.
void warn_unless_random(const Column& label_scores, const Rows& verified, const Rows& unchecked,
                        std::vector<std::string>& warnings) {
  const Column inside = runtime::select_rows(label_scores, verified);
  const Column outside = runtime::select_rows(label_scores, unchecked);
  const auto m = static_cast<double>(inside.size());
  const auto n = m + static_cast<double>(outside.size());
  const double mean = (statistics::sum(inside) + statistics::sum(outside)) / n;
  const double variance =
      (statistics::dot(inside, inside) + statistics::dot(outside, outside)) / n - mean * mean;
  const double gap = statistics::sum(inside) / m - mean;
  if (gap * gap <= 16 * variance * (1 / m - 1 / n) + 1e-12) return;
  warnings.push_back(fmt::format(
      "the verified rows score far {} than the other unlabeled rows, so they are no random sample "
      "and the prevalence and its interval rest on extrapolation; draw rows with 'propense audit'",
      gap > 0 ? "higher" : "lower"));
}

}  // namespace

void Calibration::apply(const runtime::Matrix& x, Prediction& scores) const {
  Column terms(std::max(of_hidden.size(), of_label.size()));
  Column propensity(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    read_terms(x, scores, row, terms);
    const double h = statistics::sigmoid(statistics::dot(of_label, terms));
    const double hidden = statistics::sigmoid(statistics::dot(of_hidden, terms));
    const double y = std::min(1.0, h + (1 - h) * hidden);
    scores.p_hidden[row] = hidden;
    scores.p_positive[row] = y;
    propensity[row] = y > 0 ? h / y : 0;
  }
  scores.propensity = std::move(propensity);
}

Rows verified_rows(const tables::Dataset& data) {
  Rows rows;
  for (std::int64_t row = 0; row < std::ssize(data.facts.verified); ++row) {
    if (std::isnan(data.facts.verified[row])) continue;
    if (data.facts.label[row] == 0) {
      rows.push_back(row);
    } else if (data.facts.verified[row] == 0) {
      throw InputError(fmt::format(
          "{} {} is labeled, yet verified as negative; only positives carry a label, so correct "
          "one of the two",
          runtime::printable(data.id_name), runtime::in_quotes(data.id(row))));
    }
  }
  return rows;
}

Calibrated calibrate(const tables::Dataset& data, const runtime::Matrix& x,
                     const Prediction& scores, std::vector<std::string>& warnings) {
  const Rows rows = verified_rows(data);
  const Column answers = runtime::select_rows(data.facts.verified, rows);
  Rows unchecked;
  Column label_scores;
  for (std::int64_t row = 0; row < data.rows; ++row) {
    if (data.facts.label[row] == 0 && std::isnan(data.facts.verified[row]))
      unchecked.push_back(row);
    label_scores.push_back(label_log_odds(scores, row));
  }
  const auto rest = static_cast<double>(unchecked.size());

  Column weights = design_weights(data, rows, warnings);
  if (weights.empty()) {
    weights.assign(rows.size(), 1);
    warn_unless_random(label_scores, rows, unchecked, warnings);
  }
  // Answers that are all alike would send the intercept to infinity: they get half a dissent.
  const double margin =
      0.5 / (1 + std::pow(statistics::sum(weights), 2) / statistics::dot(weights, weights));
  double share = statistics::dot(weights, answers) / statistics::sum(weights);
  if (share == 0 || share == 1) share = std::abs(share - margin);
  Regression regression = best_regression(x, scores, rows, answers, Calibration().of_hidden);
  regression.coefficients[0] += numerics::shift_to_mean(regression.scores(), weights, share);

  Calibrated result{regression.coefficients,
                    {std::ssize(rows), std::ranges::count(answers, 1.0), std::ssize(unchecked)}};
  result.sample.labeled = std::ranges::count(data.facts.label, 1.0);
  if (unchecked.empty()) return result;

  Column terms(regression.coefficients.size());
  Column gradient(terms.size());
  for (const auto row : unchecked) {
    read_terms(x, scores, row, terms);
    const double p = statistics::sigmoid(statistics::dot(terms, regression.coefficients));
    result.sample.hidden_share += p / rest;
    for (std::size_t j = 0; j < terms.size(); ++j) gradient[j] += p * (1 - p) * terms[j];
  }
  // The variance of the draw needs no model, but is too small where a rare answer happened not to
  // turn up. The regression's own covers that.
  const Column residuals = regression.held_out_residuals();
  const double scale = rest / statistics::sum(weights);
  double by_design = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    by_design += scale * weights[i] * (scale * weights[i] + 1) * residuals[i] * residuals[i];
  }
  const double by_model = regression.information().inverse_form(gradient) + gradient[0];
  result.sample.variance = std::max(by_design, by_model) / (rest * rest);
  return result;
}

Column calibrate_labels(const Column& labels, const runtime::Matrix& x, const Prediction& scores,
                        std::uint64_t seed) {
  const Rows rows = statistics::random_rows(x.rows, 20'000, derive_seed(seed, "calibration"));
  Column coefficients =
      best_regression(x, scores, rows, runtime::select_rows(labels, rows), Calibration().of_label)
          .coefficients;
  Column terms(coefficients.size());
  Column z;
  for (std::int64_t row = 0; row < x.rows; ++row) {
    read_terms(x, scores, row, terms);
    z.push_back(statistics::dot(terms, coefficients));
  }
  coefficients[0] += numerics::shift_to_mean(z, {}, statistics::mean(labels));
  return coefficients;
}

}  // namespace propense::fitting
