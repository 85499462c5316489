#include "fitting/reliability.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "statistics/odds.hpp"

namespace propense::fitting {
namespace {

// Scores in steps of their log odds, so that the work does not grow with the rows.
constexpr double step = 0.25;
double rounded_log_odds(double score) {
  return step * std::round(statistics::log_odds(score) / step);
}

constexpr double shift_deviation = 1.5;
// Of the log odds of any one stretch of the ranking, about a curve that fits the whole.
constexpr double misfit_deviation = 0.3;

}  // namespace

Reliability::Reliability(std::span<const double> scores, std::span<const double> answers) {
  std::map<double, std::array<double, 2>> answered;
  for (std::size_t row = 0; row < answers.size(); ++row) {
    if (!std::isnan(answers[row]))
      ++answered[rounded_log_odds(scores[row])][answers[row] == 1 ? 1 : 0];
  }
  double best = -HUGE_VAL;
  for (int k = -8; k <= 14; ++k) {
    // Even steps of the ceiling's log odds, each with its width as its prior.
    const double ceiling = statistics::sigmoid(k / 2.0);
    for (int j = -24; j <= 24; ++j) {
      const double shift = j / 5.0;
      double log_weight =
          std::log(ceiling * (1 - ceiling)) - std::pow(shift / shift_deviation, 2) / 2;
      for (const auto& [z, counts] : answered) {
        const double p = ceiling * statistics::sigmoid(z + shift - std::log(ceiling));
        log_weight += counts[1] * std::log(p) + counts[0] * std::log(1 - p);
      }
      curves_.push_back({ceiling, shift - std::log(ceiling), log_weight});
      best = std::max(best, log_weight);
    }
  }
  double total = 0;
  for (Curve& curve : curves_) total += curve.weight = std::exp(curve.weight - best);
  for (Curve& curve : curves_) curve.weight /= total;
  std::erase_if(curves_, [](const Curve& curve) { return curve.weight < 1e-5; });
}

double Reliability::ceiling() const {
  double mean = 0;
  for (const Curve& curve : curves_) mean += curve.weight * curve.ceiling;
  return mean;
}

statistics::Interval Reliability::found_among(std::span<const double> scores,
                                              std::span<const double> chances) const {
  std::map<double, double> taken;
  double rows = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    taken[rounded_log_odds(scores[i])] += chances[i];
    rows += chances[i];
  }
  // Under each curve, the log odds of the share that is found are close to normal.
  struct Forecast {
    double centre, deviation, weight;
  };
  std::vector<Forecast> forecasts;
  for (const auto& [ceiling, shift, weight] : curves_) {
    double found = 0;
    for (const auto& [z, count] : taken) found += count * ceiling * statistics::sigmoid(z + shift);
    const double yes = found + 0.5;
    const double no = rows - found + 0.5;
    forecasts.push_back(
        {std::log(yes / no), std::hypot(misfit_deviation, std::sqrt(1 / yes + 1 / no)), weight});
  }
  const auto quantile = [&](double share) {
    statistics::Interval bracket{-20, 20};
    while (bracket.high - bracket.low > 1e-3) {
      const double middle = (bracket.low + bracket.high) / 2;
      double below = 0;
      for (const auto& [centre, deviation, weight] : forecasts)
        below += weight * std::erfc((centre - middle) / deviation / std::sqrt(2.0)) / 2;
      (below < share ? bracket.low : bracket.high) = middle;
    }
    return std::clamp((rows + 1) * statistics::sigmoid(bracket.low) - 0.5, 0.0, rows);
  };
  return {std::floor(quantile(0.05)), std::min(std::round(rows), std::ceil(quantile(0.95)))};
}

}  // namespace propense::fitting
