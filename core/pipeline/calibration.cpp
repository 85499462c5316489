// The slopes come from a logistic regression on the verified rows, shrunk towards the model. The
// intercept then makes the residuals cancel when each is weighted by the number of unchecked rows
// that it stands for. So the sum of p_hidden is the regression estimator of survey sampling
// (Sarndal, Swensson and Wretman 1992), which stays consistent however wrong the model is.
#include "pipeline/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pipeline/regression.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"

namespace propense::pipeline {
namespace {

using Column = std::vector<double>;
using Rows = std::vector<std::int64_t>;

double sum(const Column& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double label_log_odds(const runtime::Prediction& scores, std::int64_t row) {
  return log_odds(scores.p_positive[row] *
                  (scores.propensity.empty() ? 1 : scores.propensity[row]));
}

// Fills in as many terms as `terms` has room for.
void read_terms(const runtime::Matrix& x, const runtime::Prediction& scores, std::int64_t row,
                Column& terms) {
  std::ranges::fill(terms, 0);
  terms[0] = 1;
  terms[1] = log_odds(scores.p_hidden[row]);
  terms[2] = label_log_odds(scores, row);
  if (terms.size() == Calibration::score_terms) return;
  runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
    terms[Calibration::score_terms + column] = value;
  });
}

// The shift at which the weighted mean of sigmoid(z + shift) is `share`. No weights mean equal.
double shift_to(double share, const Column& z, const Column& weights = {}) {
  const double target = share * (weights.empty() ? static_cast<double>(z.size()) : sum(weights));
  const double level = std::log(share / (1 - share));
  double low = level - std::ranges::max(z);
  double high = level - std::ranges::min(z);
  double shift = 0;
  for (int step = 0; step < 100; ++step) {
    if (std::isnan(shift) || shift < low || shift > high) shift = (low + high) / 2;
    double excess = -target;
    double slope = 0;
    for (std::size_t i = 0; i < z.size(); ++i) {
      const double weight = weights.empty() ? 1 : weights[i];
      const double p = sigmoid(z[i] + shift);
      excess += weight * p;
      slope += weight * p * (1 - p);
    }
    if (std::abs(excess) < 1e-10 * target) break;
    (excess > 0 ? high : low) = shift;
    shift -= excess / slope;
  }
  return shift;
}

// Logistic regression of the answers on the terms, under a normal prior centred on the model.
class Regression {
 public:
  // At a `column_deviation` of 0, only the scores are terms.
  Regression(const runtime::Matrix& x, const runtime::Prediction& scores, const Rows& rows,
             Column answers, Column prior_mean, double column_deviation)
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
    for (const Column& row : terms_) z.push_back(dot(row, coefficients));
    return z;
  }

  // Factored.
  Gram information() const {
    Gram gram(coefficients.size());
    for (const Column& row : terms_) {
      const double p = sigmoid(dot(row, coefficients));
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
    const Gram gram = information();
    Column residuals;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double z = dot(terms_[i], coefficients);
      const double p = sigmoid(z);
      const double reach = gram.inverse_form(terms_[i]);
      const double pull = reach * (answers_[i] - p) / (1 - reach * p * (1 - p));
      residuals.push_back(answers_[i] - sigmoid(z - pull));
    }
    return residuals;
  }

  Column coefficients;

 private:
  double loss(const Column& at) const {
    double total = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double z = dot(terms_[i], at);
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
      const double residual = answers_[i] - sigmoid(dot(terms_[i], coefficients));
      for (std::size_t j = 0; j < descent.size(); ++j) descent[j] += residual * terms_[i][j];
    }
    return newton_step(coefficients, information(), descent, 1e-8,
                       [&](const Column& at) { return loss(at); });
  }

  std::vector<Column> terms_;
  Column answers_;
  Column prior_mean_;
  Column prior_deviation_;
};

// The columns get terms only where the answers clearly call for them.
Regression best_regression(const runtime::Matrix& x, const runtime::Prediction& scores,
                           const Rows& rows, const Column& answers, const Column& prior_mean) {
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
Column design_weights(const table::Dataset& data, const Rows& rows,
                      std::vector<std::string>& warnings) {
  const Column& probability = data.verified_probability;
  double drawn = 0;
  double answered = 0;
  for (std::size_t row = 0; row < probability.size(); ++row) {
    if (data.label[row] == 1 || !(probability[row] < 1)) continue;
    ++drawn;
    if (!std::isnan(data.verified[row])) ++answered;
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
  const double mean = (sum(inside) + sum(outside)) / n;
  const double variance = (dot(inside, inside) + dot(outside, outside)) / n - mean * mean;
  const double gap = sum(inside) / m - mean;
  if (gap * gap <= 16 * variance * (1 / m - 1 / n) + 1e-12) return;
  warnings.push_back(fmt::format(
      "the verified rows score far {} than the other unlabeled rows, so they are no random sample "
      "and the prevalence and its interval rest on extrapolation; draw rows with 'propense audit'",
      gap > 0 ? "higher" : "lower"));
}

}  // namespace

void Calibration::apply(const runtime::Matrix& x, runtime::Prediction& scores) const {
  Column terms(std::max(of_hidden.size(), of_label.size()));
  Column propensity(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    read_terms(x, scores, row, terms);
    const double h = sigmoid(dot(of_label, terms));
    const double hidden = sigmoid(dot(of_hidden, terms));
    const double y = std::min(1.0, h + (1 - h) * hidden);
    scores.p_hidden[row] = hidden;
    scores.p_positive[row] = y;
    propensity[row] = y > 0 ? h / y : 0;
  }
  scores.propensity = std::move(propensity);
}

Rows verified_rows(const table::Dataset& data) {
  Rows rows;
  for (std::int64_t row = 0; row < std::ssize(data.verified); ++row) {
    if (std::isnan(data.verified[row])) continue;
    if (data.label[row] == 0) {
      rows.push_back(row);
    } else if (data.verified[row] == 0) {
      throw InputError(fmt::format(
          "{} {} is labeled, yet verified as negative; only positives carry a label, so correct "
          "one of the two",
          runtime::printable(data.id_name), runtime::in_quotes(data.id(row))));
    }
  }
  return rows;
}

Calibrated calibrate(const table::Dataset& data, const runtime::Matrix& x,
                     const runtime::Prediction& scores, std::vector<std::string>& warnings) {
  const Rows rows = verified_rows(data);
  const Column answers = runtime::select_rows(data.verified, rows);
  Rows unchecked;
  Column label_scores;
  for (std::int64_t row = 0; row < data.rows; ++row) {
    if (data.label[row] == 0 && std::isnan(data.verified[row])) unchecked.push_back(row);
    label_scores.push_back(label_log_odds(scores, row));
  }
  const auto rest = static_cast<double>(unchecked.size());

  Column weights = design_weights(data, rows, warnings);
  if (weights.empty()) {
    weights.assign(rows.size(), 1);
    warn_unless_random(label_scores, rows, unchecked, warnings);
  }
  // Answers that are all alike would send the intercept to infinity: they get half a dissent.
  const double margin = 0.5 / (1 + std::pow(sum(weights), 2) / dot(weights, weights));
  double share = dot(weights, answers) / sum(weights);
  if (share == 0 || share == 1) share = std::abs(share - margin);
  Regression regression = best_regression(x, scores, rows, answers, Calibration().of_hidden);
  regression.coefficients[0] += shift_to(share, regression.scores(), weights);

  Calibrated result{regression.coefficients,
                    {std::ssize(rows), std::ranges::count(answers, 1.0), std::ssize(unchecked)}};
  result.sample.labeled = std::ranges::count(data.label, 1.0);
  if (unchecked.empty()) return result;

  Column terms(regression.coefficients.size());
  Column gradient(terms.size());
  for (const auto row : unchecked) {
    read_terms(x, scores, row, terms);
    const double p = sigmoid(dot(terms, regression.coefficients));
    result.sample.hidden_share += p / rest;
    for (std::size_t j = 0; j < terms.size(); ++j) gradient[j] += p * (1 - p) * terms[j];
  }
  // The variance of the draw needs no model, but is too small where a rare answer happened not to
  // turn up. The regression's own covers that.
  const Column residuals = regression.held_out_residuals();
  const double scale = rest / sum(weights);
  double by_design = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    by_design += scale * weights[i] * (scale * weights[i] + 1) * residuals[i] * residuals[i];
  }
  const double by_model = regression.information().inverse_form(gradient) + gradient[0];
  result.sample.variance = std::max(by_design, by_model) / (rest * rest);
  return result;
}

Column calibrate_labels(const Column& labels, const runtime::Matrix& x,
                        const runtime::Prediction& scores, std::uint64_t seed) {
  const Rows rows = random_rows(x.rows, 20'000, derive_seed(seed, "calibration"));
  Column coefficients =
      best_regression(x, scores, rows, runtime::select_rows(labels, rows), Calibration().of_label)
          .coefficients;
  Column terms(coefficients.size());
  Column z;
  for (std::int64_t row = 0; row < x.rows; ++row) {
    read_terms(x, scores, row, terms);
    z.push_back(dot(terms, coefficients));
  }
  coefficients[0] += shift_to(sum(labels) / static_cast<double>(x.rows), z);
  return coefficients;
}

}  // namespace propense::pipeline
