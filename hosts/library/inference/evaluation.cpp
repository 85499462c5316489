#include "inference/evaluation.hpp"

#include <algorithm>

#include "statistics/metrics.hpp"

namespace propense::inference {

std::vector<double> label_weights(std::span<const double> labels,
                                  std::span<const double> propensity, double floor) {
  std::vector<double> weights(labels.begin(), labels.end());
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    weights[i] /= std::max(propensity[i], floor);
  }
  return weights;
}

Quality measure(std::span<const double> scores, std::span<const double> positive,
                std::span<const double> whole) {
  double called = 0;
  double positives = 0;
  double hits = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    positives += positive[i];
    if (scores[i] <= 0.5) continue;
    called += whole.empty() ? 1 : whole[i];
    hits += positive[i];
  }
  const double rows = whole.empty() ? static_cast<double>(scores.size()) : statistics::sum(whole);
  return {1 - (called + positives - 2 * hits) / rows,
          hits / called,
          hits / positives,
          2 * hits / (called + positives),
          statistics::auc(scores, positive, whole),
          false};
}

Quality judge(std::span<const double> scores, std::span<const double> positive,
              std::span<const double> whole) {
  Quality quality = measure(scores, positive, whole);
  // Weights may by chance put more positives among the called rows than there are rows.
  for (double* figure : {&quality.accuracy, &quality.precision, &quality.auc}) {
    quality.was_clipped = quality.was_clipped || *figure < -1e-9 || *figure > 1 + 1e-9;
    *figure = std::clamp(*figure, 0.0, 1.0);
  }
  if (quality.f1 > 0) quality.f1 = 2 / (1 / quality.precision + 1 / quality.recall);
  return quality;
}

}  // namespace propense::inference
