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

double accuracy(std::span<const double> scores, std::span<const double> classes) {
  std::vector<double> correct(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    correct[i] = (scores[i] > 0.5) == (classes[i] == 1) ? 1 : 0;
  }
  return mean(correct);
}

double auc(std::span<const double> scores, std::span<const double> positive) {
  std::vector<std::pair<double, double>> rows(scores.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {scores[i], positive[i]};
  std::ranges::sort(rows);
  double wins = 0;
  double positives = 0;
  double negatives = 0;
  double self_pairs = 0;
  for (std::size_t i = 0; i < rows.size();) {
    double tied_positives = 0;
    double tied_negatives = 0;
    for (const double score = rows[i].first; i < rows.size() && rows[i].first == score; ++i) {
      tied_positives += rows[i].second;
      tied_negatives += 1 - rows[i].second;
      self_pairs += rows[i].second * (1 - rows[i].second);
    }
    wins += tied_positives * (negatives + tied_negatives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
  }
  const double pairs = positives * negatives - self_pairs;
  return pairs > 0 ? (wins - self_pairs / 2) / pairs : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace propense::statistics
