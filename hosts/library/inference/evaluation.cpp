#include "inference/evaluation.hpp"

#include <algorithm>
#include <numeric>

#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::inference {

std::vector<double> label_weights(std::span<const double> labels,
                                  std::span<const double> propensity) {
  std::vector<double> weights(labels.begin(), labels.end());
  for (std::size_t i = 0; i < propensity.size(); ++i) {
    weights[i] /= std::max(propensity[i], least_propensity);
  }
  return weights;
}

double effective_sample_size(std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  return total * total / statistics::dot(weights, weights);
}

Quality judge(std::span<const double> scores, std::span<const double> positive) {
  double called = 0;
  double positives = 0;
  double hits = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    positives += positive[i];
    if (scores[i] <= 0.5) continue;
    called += 1;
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
  return {share(1 - errors / static_cast<double>(scores.size())),
          precision,
          recall,
          hits > 0 ? 2 / (1 / precision + 1 / recall) : hits / (called + positives),
          share(statistics::auc(scores, positive)),
          was_clipped};
}

}  // namespace propense::inference
