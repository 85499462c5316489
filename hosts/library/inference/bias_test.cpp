#include "inference/bias_test.hpp"

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "statistics/intervals.hpp"
#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::inference {
namespace {

using Column = std::vector<double>;
using Columns = std::vector<std::int64_t>;

double inside(double probability) { return std::clamp(probability, 1e-9, 1 - 1e-9); }

double label_posterior(const fitting::Prediction& scores, std::int64_t row) {
  if (scores.propensity.empty()) throw InputError("its method has no propensity");
  return inside(scores.p_positive[row] * scores.propensity[row]);
}

double weight_of(const fitting::Evidence& evidence, std::size_t row) {
  return evidence.weights.empty() ? 1 : evidence.weights[row];
}

double log_likelihood(const fitting::Evidence& evidence, const fitting::Prediction& scores) {
  const Column& labels = evidence.labels;
  double sum = 0;
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    const double h = label_posterior(scores, row);
    sum += weight_of(evidence, row) * std::log(labels[row] == 1 ? h : 1 - h);
  }
  return sum;
}

// `columns` ascend.
void read_columns(const runtime::Matrix& x, std::int64_t row, const Columns& columns,
                  std::span<double> values) {
  std::ranges::fill(values, 0);
  runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
    const auto found = std::ranges::lower_bound(columns, column);
    if (found != columns.end() && *found == column) values[found - columns.begin()] = value;
  });
}

// The number of slopes that can be told apart from each other and from an intercept.
int rank_of(const runtime::Matrix& x, const Columns& columns) {
  if (columns.size() > 200) return static_cast<int>(std::min(std::ssize(columns), x.rows - 1));
  statistics::Information gram(columns.size() + 1);
  std::vector<double> terms(columns.size() + 1, 1);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    read_columns(x, row, columns, std::span(terms).subspan(1));
    gram.add(terms, 1);
  }
  gram.factor();
  return gram.rank() - 1;
}

// The chi-square law needs several expected labels behind each column, and for each.
Columns testable_columns(const Sample& sample, const fitting::Prediction& constant) {
  constexpr double least_labels = 5;
  std::vector<double> expected(sample.x.columns);
  double total = 0;
  for (std::int64_t row = 0; row < sample.x.rows; ++row) {
    const double h = weight_of(sample.evidence, row) * label_posterior(constant, row);
    total += h;
    runtime::for_each_entry(sample.x.view(), row, [&](std::int64_t column, double value) {
      if (value != 0) expected[column] += h;
    });
  }
  Columns columns;
  for (std::int64_t j = 0; j < sample.x.columns; ++j) {
    if (expected[j] >= least_labels) columns.push_back(j);
  }
  std::ranges::stable_sort(columns, std::greater(), [&](std::int64_t j) { return expected[j]; });
  columns.resize(std::min<std::size_t>({columns.size(), 64, std::size_t(total / least_labels)}));
  std::ranges::sort(columns);
  return columns;
}

// h = c sigmoid(a + b z + slopes . x), where z is the log odds of a flexible model's y.
// The slopes make it exact for a logistic class, and z keeps it close for any other.
class NullModel {
 public:
  NullModel(const Sample& sample, const fitting::Prediction& constant, const Columns& columns)
      : evidence_(sample.evidence), start_(leading + columns.size()) {
    start_[0] = statistics::log_odds(std::min(0.95, statistics::mean(constant.propensity)));
    start_[2] = 1;
    coefficients_ = start_;
    for (std::int64_t row = 0; row < sample.x.rows; ++row) {
      Column& terms = terms_.emplace_back(start_.size());
      read_columns(sample.x, row, columns, std::span(terms).subspan(leading));
      for (double& value : terms) value = std::clamp(value, -4.0, 4.0);  // no one row may decide
      terms[1] = 1;
      terms[2] = statistics::log_odds(constant.p_positive[row]);
    }
  }

  statistics::Information fit() {
    return statistics::minimise(
        coefficients_, 0.01, 30, [&] { return derivatives(0); },
        [&] { return loss(coefficients_); });
  }

  // Of the coefficients, and then of slopes of log e on the first `tested` columns.
  statistics::Information derivatives(std::size_t tested) const {
    const std::size_t size = coefficients_.size();
    statistics::Information information(size + tested);
    Column of_log_h(size + tested);
    const double c = statistics::sigmoid(coefficients_[0]);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double y = statistics::sigmoid(statistics::dot(terms_[i], coefficients_));
      const double h = inside(c * y);
      of_log_h[0] = 1 - c;
      for (std::size_t j = 1; j < size; ++j) of_log_h[j] = (1 - y) * terms_[i][j];
      std::copy_n(terms_[i].begin() + leading, tested, of_log_h.begin() + size);
      const double weight = weight_of(evidence_, i) / (1 - h);
      information.add(of_log_h, weight * h, weight * (evidence_.labels[i] - h));
    }
    for (std::size_t j = 0; j < size; ++j)
      information.add_prior(j, ridge, coefficients_[j] - start_[j]);
    information.factor();
    return information;
  }

 private:
  static constexpr std::size_t leading = 3;  // the log odds of c, whose term is 0; a; b
  static constexpr double ridge = 0.05;      // keeps the fit finite where the classes separate

  double loss(const Column& at) const {
    const double c = statistics::sigmoid(at[0]);
    double total = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const double h = inside(c * statistics::sigmoid(statistics::dot(terms_[i], at)));
      total -= weight_of(evidence_, i) * std::log(evidence_.labels[i] == 1 ? h : 1 - h);
    }
    for (std::size_t j = 0; j < at.size(); ++j) total += ridge * std::pow(at[j] - start_[j], 2) / 2;
    return total;
  }

  const fitting::Evidence& evidence_;
  Column start_;
  Column coefficients_;
  std::vector<Column> terms_;
};

// The statistic is divided by the design effect (Rao and Scott 1981).
BiasTest concluded(const Sample& sample, BiasTest test) {
  test.statistic /= sample.design_effect;
  if (test.degrees_of_freedom == 0) {
    throw InputError("no column varies among enough labeled rows");
  }
  test.p_value = statistics::chi_square_tail(test.statistic, test.degrees_of_freedom);
  return test;
}

}  // namespace

BiasTest likelihood_ratio_test(const Sample& sample, const fitting::Prediction& constant,
                               const fitting::Prediction& free) {
  const Columns& named = sample.evidence.propensity_columns;
  const double gain =
      log_likelihood(sample.evidence, free) - log_likelihood(sample.evidence, constant);
  return concluded(
      sample, {"likelihood_ratio", std::max(0.0, 2 * gain),
               rank_of(sample.x, named.empty() ? runtime::all_rows(sample.x.columns) : named)});
}

// Rao's test of slopes in log e, at the fit of the null model. A slope of logit y fades where rows
// are surely positive, and one of log e does not: that is all that tells the two apart.
BiasTest score_test(const Sample& sample, const fitting::Prediction& constant) {
  const Columns columns = testable_columns(sample, constant);
  NullModel model(sample, constant, columns);
  const statistics::Information without = model.fit();
  const statistics::Information with = model.derivatives(columns.size());
  return concluded(sample, {"score", std::max(0.0, with.statistic() - without.statistic()),
                            with.rank() - without.rank()});
}

}  // namespace propense::inference
