#include "statistics/metrics.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

namespace propense::statistics {

double sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean(std::span<const double> values, std::span<const double> weights) {
  if (weights.empty()) return sum(values) / static_cast<double>(values.size());
  return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) / sum(weights);
}

double effective_size(std::span<const double> weights) {
  return sum(weights) / mean(weights, weights);
}

std::vector<double> product(std::span<const double> a, std::span<const double> b) {
  std::vector<double> result(a.size());
  std::ranges::transform(a, b, result.begin(), std::multiplies());
  return result;
}

double accuracy(std::span<const double> scores, std::span<const double> classes,
                std::span<const double> weights) {
  std::vector<double> correct(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    correct[i] = (scores[i] > 0.5) == (classes[i] == 1) ? 1 : 0;
  }
  return mean(correct, weights);
}

Confusion confusion(std::span<const double> scores, std::span<const double> classes,
                    std::span<const double> weights) {
  Confusion cells;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    double& if_called = classes[i] == 1 ? cells.found : cells.false_alarms;
    double& if_not = classes[i] == 1 ? cells.missed : cells.cleared;
    (scores[i] > 0.5 ? if_called : if_not) += weights[i];
  }
  return cells;
}

double average_precision(std::span<const double> scores, std::span<const double> classes,
                         std::span<const double> weights) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t row) { return scores[row]; });
  double total = 0;
  double positives = 0;
  double called = 0;
  for (std::size_t i = 0; i < order.size();) {
    double tied_positives = 0;
    for (const double score = scores[order[i]]; i < order.size() && scores[order[i]] == score;
         ++i) {
      tied_positives += weights[order[i]] * classes[order[i]];
      called += weights[order[i]];
    }
    positives += tied_positives;
    if (tied_positives > 0) total += tied_positives * positives / called;
  }
  return total / positives;
}

double brier_score(std::span<const double> scores, std::span<const double> classes,
                   std::span<const double> weights) {
  std::vector<double> errors(scores.size());
  std::ranges::transform(scores, classes, errors.begin(), std::minus());
  return mean(product(errors, errors), weights);
}

double auc(std::span<const double> scores, std::span<const double> positive,
           std::span<const double> whole) {
  struct Row {
    double score, positive, negative;
  };
  std::vector<Row> rows(scores.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {scores[i], positive[i], (whole.empty() ? 1 : whole[i]) - positive[i]};
  std::ranges::sort(rows, {}, &Row::score);
  double wins = 0;
  double positives = 0;
  double negatives = 0;
  double self_pairs = 0;
  for (std::size_t i = 0; i < rows.size();) {
    double tied_positives = 0;
    double tied_negatives = 0;
    for (const double score = rows[i].score; i < rows.size() && rows[i].score == score; ++i) {
      tied_positives += rows[i].positive;
      tied_negatives += rows[i].negative;
      self_pairs += rows[i].positive * rows[i].negative;
    }
    wins += tied_positives * (negatives + tied_negatives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
  }
  const double pairs = positives * negatives - self_pairs;
  return pairs > 0 ? (wins - self_pairs / 2) / pairs : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace propense::statistics
