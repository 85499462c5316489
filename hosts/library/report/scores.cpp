#include "report/scores.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "statistics/intervals.hpp"

namespace propense::report {

View label_calibration(const fitting::Fit& fit) {
  std::vector<double> h = fit.scores.p_positive;
  for (std::size_t i = 0; i < fit.scores.propensity.size(); ++i) h[i] *= fit.scores.propensity[i];
  // Beside a separate sample of positives, p_positive is the population's, and y is not at hand.
  for (std::size_t i = 0; i < fit.scores.propensity.size() && fit.design.is_case_control(); ++i) {
    const double e = fit.scores.propensity[i];
    h[i] /= 1 - e + h[i];
  }
  std::vector<double> sorted = h;
  std::ranges::sort(sorted);
  // Cut by value, so that tied rows share a bin whatever the order of the file.
  const std::size_t bins = std::clamp<std::size_t>(h.size() / 30, 1, 10);
  std::vector<double> cuts;
  for (std::size_t k = 1; k < bins; ++k) cuts.push_back(sorted[k * h.size() / bins]);
  struct Sums {
    double rows, predicted, labeled;
  };
  std::vector<Sums> sums(bins);
  for (std::size_t i = 0; i < h.size(); ++i) {
    Sums& bin = sums[std::ranges::lower_bound(cuts, h[i]) - cuts.begin()];
    const double weight = fit.evidence.weights.empty() ? 1 : fit.evidence.weights[i];
    bin.rows += weight;
    bin.predicted += weight * h[i];
    bin.labeled += weight * fit.data.facts.label[i];
  }
  View points = View::array();
  for (const auto& [rows, predicted, labeled] : sums) {
    if (rows == 0) continue;
    const double share = std::clamp(labeled / rows, 1e-9, 1 - 1e-9);
    const auto [low, high] = statistics::wilson_interval(share, share * (1 - share) / rows);
    points.push_back({{"x", predicted / rows}, {"y", share}, {"low", low}, {"high", high}});
  }
  return points;
}

std::vector<double> score_histogram(const fitting::Fit& fit, bool labeled) {
  constexpr std::size_t bins = 20;
  const double label = labeled ? 1 : 0;
  const auto rows = static_cast<double>(std::ranges::count(fit.data.facts.label, label));
  std::vector<double> shares(bins);
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] != label) continue;
    shares[std::min(bins - 1, static_cast<std::size_t>(fit.scores.p_positive[row] * bins))] +=
        1 / rows;
  }
  return shares;
}

}  // namespace propense::report
