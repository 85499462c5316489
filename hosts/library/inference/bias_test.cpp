#include "inference/bias_test.hpp"

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "statistics/intervals.hpp"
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

}  // namespace

BiasTest likelihood_ratio_test(const Sample& sample, const fitting::Prediction& constant,
                               const fitting::Prediction& free) {
  const Columns& named = sample.evidence.propensity_columns;
  const double gain =
      log_likelihood(sample.evidence, free) - log_likelihood(sample.evidence, constant);
  // The statistic is divided by the design effect (Rao and Scott 1981).
  const double statistic = std::max(0.0, 2 * gain) / sample.design_effect;
  const int slopes = rank_of(sample.x, named.empty() ? runtime::all_rows(sample.x.columns) : named);
  if (slopes == 0) throw InputError("none of the propensity's columns varies");
  return {"likelihood_ratio", statistic, slopes, statistics::chi_square_tail(statistic, slopes)};
}

}  // namespace propense::inference
