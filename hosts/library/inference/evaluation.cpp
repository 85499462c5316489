#include "inference/evaluation.hpp"

#include <algorithm>

#include "statistics/metrics.hpp"

namespace propense::inference {

std::vector<double> label_weights(std::span<const double> labels,
                                  std::span<const double> propensity) {
  std::vector<double> weights(labels.begin(), labels.end());
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    weights[i] /= std::max(propensity[i], least_propensity);
  }
  return weights;
}

Quality judge(std::span<const double> scores, std::span<const double> positive,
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
  // Weights may by chance put more positives among the called rows than there are rows.
  bool was_clipped = false;
  const auto share = [&](double value) {
    was_clipped = was_clipped || value < -1e-9 || value > 1 + 1e-9;
    return std::clamp(value, 0.0, 1.0);
  };
  const double errors = called + positives - 2 * hits;
  const double precision = share(hits / called);
  const double recall = hits / positives;
  return {share(1 - errors / (whole.empty() ? static_cast<double>(scores.size())
                                            : statistics::sum(whole))),
          precision,
          recall,
          hits > 0 ? 2 / (1 / precision + 1 / recall) : hits / (called + positives),
          share(statistics::auc(scores, positive, whole)),
          was_clipped};
}

}  // namespace propense::inference
