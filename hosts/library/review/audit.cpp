#include "review/audit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "propense/random.hpp"
#include "runtime/matrix.hpp"
#include "statistics/metrics.hpp"

namespace propense::review {
namespace {

// Neyman's allocation follows the deviation of the answer. A quarter of the effort is spread
// evenly, which bounds the weights where the model is sure and wrong.
std::vector<double> worth_of(std::span<const double> p_hidden) {
  std::vector<double> worth;
  worth.reserve(p_hidden.size());
  for (const double p : p_hidden) worth.push_back(std::sqrt(p * (1 - p)));
  const double even_part = statistics::mean(worth) / 3 + 1e-9;
  for (double& value : worth) value += even_part;
  return worth;
}

}  // namespace

// Systematic sampling (Madow 1949) along the rows in order of worth, which also spreads the picks
// over the whole range of scores.
std::vector<Pick> pick_for_audit(std::span<const double> p_hidden, std::int64_t count,
                                 std::uint64_t seed) {
  const std::vector<double> worth = worth_of(p_hidden);
  Random random(derive_seed(seed, "audit"));
  auto order = runtime::all_rows(std::ssize(worth));
  random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](std::int64_t index) { return worth[index]; });
  std::vector<double> running = runtime::select_rows(worth, order);
  std::partial_sum(running.begin(), running.end(), running.begin());

  // A row whose chance would pass 1 is picked for certain.
  std::vector<Pick> picks;
  auto left = static_cast<double>(count);
  while (
      !order.empty() && left > 0 &&
      (left >= static_cast<double>(order.size()) || left * worth[order.back()] >= running.back())) {
    picks.push_back({order.back(), 1});
    order.pop_back();
    running.pop_back();
    --left;
  }
  const double start = random.uniform();
  for (std::int64_t k = 0; k < std::llround(left) && !order.empty(); ++k) {
    const double step = running.back() / left;
    const auto place = std::ranges::lower_bound(running, (static_cast<double>(k) + start) * step);
    const std::int64_t index = order[std::min(place, running.end() - 1) - running.begin()];
    picks.push_back({index, worth[index] / step});
  }
  random.shuffle(picks);
  return picks;
}

}  // namespace propense::review
