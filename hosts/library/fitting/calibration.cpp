#include "fitting/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::fitting {
namespace {

using Column = std::vector<double>;
using statistics::dot;
using statistics::sigmoid;

constexpr std::size_t score_terms = Calibration::score_terms;
constexpr double score_deviation = 0.7;

std::array<double, score_terms> terms_of_scores(const Prediction& scores, std::int64_t row) {
  const double e = scores.propensity.empty() ? 1 : scores.propensity[row];
  return {1, statistics::log_odds(scores.p_hidden[row]),
          statistics::log_odds(scores.p_positive[row] * e)};
}

// As many as can be afforded: the fullest, which the targets have no say in. Ascending.
std::vector<std::int64_t> taught_columns(const runtime::Matrix& x,
                                         const std::vector<Example>& examples) {
  std::vector<std::int64_t> filled(x.columns);
  for (const Example& example : examples) {
    runtime::for_each_entry(x.view(), example.row,
                            [&](auto j, double value) { filled[j] += value != 0 ? 1 : 0; });
  }
  auto columns = runtime::all_rows(x.columns);
  std::erase_if(columns, [&](std::int64_t j) { return filled[j] == 0; });
  std::ranges::stable_sort(columns, std::greater(), [&](std::int64_t j) { return filled[j]; });
  const double affordable = std::sqrt(2e7 / static_cast<double>(examples.size()));
  columns.resize(
      std::min({columns.size(), std::size_t{200}, static_cast<std::size_t>(affordable)}));
  std::ranges::sort(columns);
  return columns;
}

// Logistic regression with offsets, on as many of the terms as there are deviations.
class Regression {
 public:
  Regression(const std::vector<Column>& terms, const Column& offsets,
             const std::vector<Example>& examples, Column deviations, Column start)
      : coefficients(std::move(start)),
        terms_(terms),
        offsets_(offsets),
        examples_(examples),
        deviations_(std::move(deviations)) {
    coefficients.resize(deviations_.size());
    while (improve()) {
    }
  }

  // By Laplace's approximation.
  double log_evidence() const {
    double evidence = -loss(coefficients) - information_.log_determinant() / 2;
    for (const double deviation : deviations_) evidence -= std::log(deviation);
    return evidence;
  }

  // One Newton step from this fit to that without the example.
  double own_pull(std::size_t i) const {
    const double p = sigmoid(log_odds(i, coefficients));
    const double reach = examples_[i].weight * information_.inverse_form(terms_[i]);
    return reach * (examples_[i].target - p) / (1 - reach * p * (1 - p));
  }

  Column coefficients;

 private:
  double log_odds(std::size_t i, const Column& at) const {
    return offsets_[i] + dot(at, terms_[i]);
  }

  double loss(const Column& at) const {
    double total = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double z = log_odds(i, at);
      total += examples_[i].weight *
               (std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - examples_[i].target * z);
    }
    for (std::size_t j = 0; j < at.size(); ++j) total += std::pow(at[j] / deviations_[j], 2) / 2;
    return total;
  }

  // False once there is nothing left to gain.
  bool improve() {
    information_ = statistics::Gram(coefficients.size());
    Column descent(coefficients.size());
    for (std::size_t j = 0; j < descent.size(); ++j) {
      information_.add_to_diagonal(j, std::pow(deviations_[j], -2));
      descent[j] = -coefficients[j] * std::pow(deviations_[j], -2);
    }
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const auto& [row, target, weight] = examples_[i];
      const double p = sigmoid(log_odds(i, coefficients));
      information_.add(terms_[i], weight * p * (1 - p));
      for (std::size_t j = 0; j < descent.size(); ++j)
        descent[j] += weight * (target - p) * terms_[i][j];
    }
    information_.factor();
    return statistics::newton_step(coefficients, information_, descent, 1e-4,
                                   [&](const Column& at) { return loss(at); });
  }

  const std::vector<Column>& terms_;
  const Column& offsets_;
  const std::vector<Example>& examples_;
  Column deviations_;
  statistics::Gram information_{0};
};

}  // namespace

double Calibration::log_odds(const Column& coefficients, const runtime::Matrix& x,
                             const Prediction& scores, std::int64_t row) const {
  double z = dot(terms_of_scores(scores, row), coefficients);
  if (coefficients.size() == score_terms) return z;
  runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
    z += coefficients[score_terms + column] * std::clamp(value, -largest_value, largest_value);
  });
  return z;
}

void Calibration::apply(const runtime::Matrix& x, Prediction& scores) const {
  Column propensity(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const double h = sigmoid(log_odds(of_label, x, scores, row));
    const double hidden = sigmoid(log_odds(of_hidden, x, scores, row));
    const double y = std::min(1.0, h + (1 - h) * hidden);
    scores.p_hidden[row] = hidden;
    scores.p_positive[row] = y;
    propensity[row] = y > 0 ? h / y : 0;
  }
  scores.propensity = std::move(propensity);
}

Lesson learn_correction(const runtime::Matrix& x, const Prediction& scores,
                        const std::vector<Example>& examples, const Column& start,
                        double intercept_deviation) {
  // About the table's means, a slope leaves the level alone.
  std::array<double, score_terms> centre{};
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const auto terms = terms_of_scores(scores, row);
    for (std::size_t j = 1; j < score_terms; ++j)
      centre[j] += terms[j] / static_cast<double>(x.rows);
  }
  const auto columns = taught_columns(x, examples);
  std::vector<Column> terms;
  Column offsets;
  for (const Example& example : examples) {
    Column& own = terms.emplace_back(score_terms + columns.size());
    const auto of_scores = terms_of_scores(scores, example.row);
    std::ranges::transform(of_scores, centre, own.begin(), std::minus());
    offsets.push_back(dot(of_scores, start));
    runtime::for_each_entry(x.view(), example.row, [&](std::int64_t column, double value) {
      const auto found = std::ranges::equal_range(columns, column);
      if (found.empty()) return;
      own[score_terms + (found.begin() - columns.begin())] =
          std::clamp(value, -largest_taught_value, largest_taught_value);
    });
  }

  std::vector<Regression> fits;
  Column evidence;
  for (const double column_deviation : {0.0, 0.15, 0.4, 1.0}) {
    Column deviations{intercept_deviation, score_deviation, score_deviation};
    if (column_deviation > 0) deviations.resize(terms[0].size(), column_deviation);
    Column from = fits.empty() ? Column() : fits.back().coefficients;
    evidence.push_back(
        fits.emplace_back(terms, offsets, examples, deviations, from).log_evidence());
    if (evidence.back() < std::ranges::max(evidence) - 5) break;  // wider ones would do worse still
  }
  const double best = std::ranges::max(evidence);
  for (double& value : evidence) value = std::exp(value - best);

  Lesson lesson{start, Column(examples.size())};
  lesson.coefficients.resize(score_terms + x.columns);
  for (std::size_t k = 0; k < fits.size(); ++k) {
    const double share = evidence[k] / statistics::sum(evidence);
    const Column& own = fits[k].coefficients;
    for (std::size_t j = 0; j < own.size(); ++j) {
      lesson.coefficients[j < score_terms ? j : score_terms + columns[j - score_terms]] +=
          share * own[j];
    }
    lesson.coefficients[0] -= share * dot(centre, own);
    for (std::size_t i = 0; i < examples.size() && share > 1e-3; ++i) {
      lesson.own_pull[i] += share * fits[k].own_pull(i);
    }
  }
  return lesson;
}

}  // namespace propense::fitting
