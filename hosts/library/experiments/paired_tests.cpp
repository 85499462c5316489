#include "experiments/paired_tests.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "statistics/metrics.hpp"

namespace propense::experiments {
namespace {

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

// Means of the same numbers in another order differ by so much.
constexpr double rounding = 1e-12;

// The chance that ranks with random signs have a positive part of at most `sum`.
double rank_sum_distribution(std::vector<double> ranks, double sum) {
  constexpr std::size_t most_exact = 200;
  if (ranks.size() > most_exact) {
    const double centre = std::reduce(ranks.begin(), ranks.end()) / 2;
    const double variance = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0) / 4;
    return std::erfc((centre - sum) / std::sqrt(2 * variance)) / 2;
  }
  // Doubled, shared ranks are whole numbers too.
  std::vector<double> ways(std::llround(2 * sum) + 1);
  ways[0] = 1;
  std::ranges::sort(ranks);  // small ranks first keep the reachable totals few
  std::size_t reach = 0;
  for (const double rank : ranks) {
    const std::size_t step = std::llround(2 * rank);
    reach = std::min(reach + step, ways.size() - 1);
    for (std::size_t total = reach; total >= step; --total) ways[total] += ways[total - step];
  }
  return std::ldexp(std::reduce(ways.begin(), ways.end()), -static_cast<int>(ranks.size()));
}

}  // namespace

double standard_error(std::span<const double> values) {
  if (values.size() < 2) return undefined;
  const double centre = statistics::mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() * (values.size() - 1)));
}

SignedRanks signed_rank_test(std::span<const double> differences) {
  if (differences.size() < 2) return {undefined, 0};
  std::vector<double> kept(differences.begin(), differences.end());
  std::erase_if(kept, [](double difference) { return std::abs(difference) < rounding; });
  std::vector<double> sizes = kept;
  for (double& size : sizes) size = std::abs(size);
  const auto ranks = ranks_of(sizes);
  double positive = 0;
  double negative = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) (kept[i] > 0 ? positive : negative) += ranks[i];
  return {std::min(1.0, 2 * rank_sum_distribution(ranks, std::min(positive, negative))),
          positive - negative};
}

std::size_t differences_needed(std::size_t tests) {
  // The least p-value of n differences is that of n equal signs: 2 / 2^n.
  int count = 1;
  while (std::ldexp(std::max<std::size_t>(tests, 1), 1 - count) >= significance_level) ++count;
  return count;
}

double differences_to_settle(std::span<const double> differences, std::size_t tests) {
  constexpr double efficiency = 0.955;  // of Wilcoxon's test beside Student's, for normal gaps
  constexpr double four_in_five = 0.8416;
  const auto size = static_cast<double>(differences.size());
  const double effect =
      statistics::mean(differences) / standard_error(differences) / std::sqrt(size);
  for (auto count = std::max(differences_needed(tests), differences.size() + 1);
       effect > 0 && count <= 10'000; ++count) {
    const double z = effect * std::sqrt(efficiency * static_cast<double>(count)) - four_in_five;
    if (static_cast<double>(tests) * std::erfc(z / std::sqrt(2.0)) < significance_level)
      return static_cast<double>(count);
  }
  return undefined;
}

std::vector<double> holm_adjusted(std::vector<double> p_values) {
  std::vector<double*> tests;
  for (double& p : p_values) {
    if (!std::isnan(p)) tests.push_back(&p);
  }
  std::ranges::sort(tests, {}, [](const double* p) { return *p; });
  double running = 0;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    running = std::max(running, *tests[i] * static_cast<double>(tests.size() - i));
    *tests[i] = std::min(1.0, running);
  }
  return p_values;
}

std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto below = std::ranges::lower_bound(sorted, value - rounding) - sorted.begin();
    const auto through = std::ranges::upper_bound(sorted, value + rounding) - sorted.begin();
    ranks.push_back(static_cast<double>(below + 1 + through) / 2);
  }
  return ranks;
}

}  // namespace propense::experiments
