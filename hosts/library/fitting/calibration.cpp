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

struct Regression {
  Column coefficients;
  double log_evidence = 0;  // by Laplace's approximation
  Column chances;           // of each example
  statistics::Information information;
};

// Logistic regression with offsets, on as many of the terms as there are deviations.
Regression regress(const std::vector<Column>& terms, const Column& offsets,
                   const std::vector<Example>& examples, const Column& deviations, Column at) {
  at.resize(deviations.size());
  Column chances(terms.size());
  const auto loss = [&] {
    double total = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const double z = offsets[i] + dot(at, terms[i]);
      total += examples[i].weight *
               (std::max(z, 0.0) + std::log(1 + std::exp(-std::abs(z))) - examples[i].target * z);
    }
    for (std::size_t j = 0; j < at.size(); ++j) total += std::pow(at[j] / deviations[j], 2) / 2;
    return total;
  };
  const auto derivatives = [&] {
    statistics::Information information(at.size());
    for (std::size_t j = 0; j < at.size(); ++j)
      information.add_prior(j, std::pow(deviations[j], -2), at[j]);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const auto& [row, target, weight] = examples[i];
      const double p = chances[i] = sigmoid(offsets[i] + dot(at, terms[i]));
      information.add(terms[i], weight * p * (1 - p), weight * (target - p));
    }
    information.factor();
    return information;
  };
  auto information = statistics::minimise(at, 1e-4, 200, derivatives, loss);
  double evidence = -loss() - information.log_determinant() / 2;
  for (const double deviation : deviations) evidence -= std::log(deviation);
  return {std::move(at), evidence, std::move(chances), std::move(information)};
}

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
  std::vector<std::size_t> term_of(x.columns);  // 0 for a column that is not taught
  for (std::size_t k = 0; k < columns.size(); ++k) term_of[columns[k]] = score_terms + k;
  std::vector<Column> terms;
  Column offsets;
  for (const Example& example : examples) {
    Column& own = terms.emplace_back(score_terms + columns.size());
    const auto of_scores = terms_of_scores(scores, example.row);
    std::ranges::transform(of_scores, centre, own.begin(), std::minus());
    offsets.push_back(dot(of_scores, start));
    runtime::for_each_entry(x.view(), example.row, [&](std::int64_t column, double value) {
      if (term_of[column] == 0) return;
      own[term_of[column]] = std::clamp(value, -largest_taught_value, largest_taught_value);
    });
  }

  std::vector<Regression> fits;
  Column evidence;
  for (const double column_deviation : {0.0, 0.15, 0.4, 1.0}) {
    Column deviations{intercept_deviation, score_deviation, score_deviation};
    if (column_deviation > 0) deviations.resize(terms[0].size(), column_deviation);
    Column from = fits.empty() ? Column() : fits.back().coefficients;
    fits.push_back(regress(terms, offsets, examples, deviations, from));
    evidence.push_back(fits.back().log_evidence);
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
    if (share <= 1e-3) continue;
    // One Newton step from this fit to that without the example.
    const Column variances = fits[k].information.inverse_forms(terms);
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const double p = fits[k].chances[i];
      const double reach = examples[i].weight * variances[i];
      lesson.own_pull[i] += share * reach * (examples[i].target - p) / (1 - reach * p * (1 - p));
    }
  }
  return lesson;
}

}  // namespace propense::fitting
