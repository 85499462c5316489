#include "review/draw.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/matrix.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"

namespace propense::review {
namespace {

using Column = std::vector<double>;

// This share of the chances ignores the model, which bounds the weights where it is sure and wrong.
constexpr double even_share = 0.25;
// To find cases, one check in so many is drawn by chance, and the others by rank.
constexpr std::int64_t checks_per_chance = 20;

// Neyman's allocation follows the deviation of the answer. Small groups get more than their part,
// by the square root of how small they are: halfway to being known as well as the large ones.
Column worth_of(std::span<const Candidate> candidates, Goal goal) {
  Column worth;
  Column counts;
  for (const auto& [row, p, count, is_new, groups] : candidates) {
    worth.push_back(goal == Goal::find ? p : std::sqrt(p * (1 - p)));
    counts.push_back(count);
  }
  const double even = statistics::mean(worth, counts) * even_share / (1 - even_share) + 1e-9;
  for (std::size_t i = 0; i < worth.size(); ++i) worth[i] = counts[i] * (worth[i] + even);
  if (goal == Goal::find || candidates[0].groups.empty()) return worth;

  Column favoured(worth.size());
  for (std::size_t column = 0; column < candidates[0].groups.size(); ++column) {
    std::map<std::size_t, double> totals;
    for (std::size_t i = 0; i < worth.size(); ++i) totals[candidates[i].groups[column]] += worth[i];
    double whole = 0;
    for (const auto& [group, total] : totals) whole += std::sqrt(total);
    for (std::size_t i = 0; i < worth.size(); ++i) {
      favoured[i] += worth[i] / std::sqrt(totals[candidates[i].groups[column]]) / whole;
    }
  }
  return favoured;
}

// New rows get twice the checks that would bring them level with the others, and at most this
// share.
void favour_new_rows(Column& worth, std::span<const Candidate> candidates, const Order& order) {
  constexpr double largest_share = 0.8;
  std::array<double, 2> sizes{};
  std::array<double, 2> totals{};
  for (std::size_t i = 0; i < worth.size(); ++i) {
    sizes[candidates[i].is_new ? 1 : 0] += candidates[i].count;
    totals[candidates[i].is_new ? 1 : 0] += worth[i];
  }
  if (sizes[0] == 0 || sizes[1] == 0) return;
  const double own = sizes[1] / (sizes[0] + sizes[1]);
  const double wanted = own + 2 * own * order.earlier_checks / static_cast<double>(order.count);
  const double share = std::max(own, std::min(wanted, largest_share));
  for (std::size_t i = 0; i < worth.size(); ++i)
    worth[i] *= candidates[i].is_new ? share / totals[1] : (1 - share) / totals[0];
}

const std::vector<std::string> goal_names{"estimate", "find"};

}  // namespace

const char* name_of(Goal goal) { return goal_names[static_cast<int>(goal)].c_str(); }

Goal goal_named(std::string_view name) {
  const auto found = std::ranges::find(goal_names, runtime::lower_case(name));
  if (found != goal_names.end()) return static_cast<Goal>(found - goal_names.begin());
  throw InputError("there is no goal " + runtime::in_quotes(name) +
                   runtime::suggestion(name, goal_names));
}

Column chances(std::span<const Candidate> candidates, const Order& order) {
  const Goal goal = order.goal;
  std::int64_t count = order.count;
  Column chance(candidates.size(), 1);
  if (count >= std::ssize(candidates)) return chance;
  Column worth = worth_of(candidates, goal);
  favour_new_rows(worth, candidates, order);
  // The certain ones leave from the back of this.
  auto open = runtime::all_rows(std::ssize(candidates));
  if (goal == Goal::find) {
    const auto by_chance = (count + checks_per_chance - 1) / checks_per_chance;
    std::ranges::stable_sort(open, {}, [&](std::int64_t i) { return candidates[i].p_hidden; });
    open.resize(open.size() - (count - by_chance));
    count = by_chance;
  }
  std::ranges::stable_sort(open, {}, [&](std::int64_t i) { return worth[i]; });
  double total = statistics::sum(runtime::select_rows(worth, open));
  for (; count > 1 && static_cast<double>(count) * worth[open.back()] >= total; --count) {
    total -= worth[open.back()];
    open.pop_back();
  }
  for (const auto i : open)
    chance[i] = std::min(1.0, static_cast<double>(count) * worth[i] / total);
  return chance;
}

// Ordered pivotal sampling (Deville and Tille 1998): neighbours in the order of group and score
// compete for their joint chance, which spreads the picks evenly along that order.
std::vector<Pick> draw(std::span<const Candidate> candidates, const Order& wanted,
                       std::uint64_t seed) {
  const Column chance = chances(candidates, wanted);
  Random random(derive_seed(seed, "draw"));
  auto order = runtime::all_rows(std::ssize(candidates));
  random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](std::int64_t i) {
    return std::tie(candidates[i].is_new, candidates[i].groups, candidates[i].p_hidden);
  });

  std::vector<Pick> picks;
  const auto pick = [&](std::int64_t i) { picks.push_back({candidates[i].row, chance[i]}); };
  std::int64_t holder = 0;
  double held = 0;
  for (auto i : order) {
    if (chance[i] >= 1) {
      pick(i);
      continue;
    }
    const double joint = held + chance[i];
    if (joint < 1) {
      if (random.bernoulli(chance[i] / joint)) holder = i;
      held = joint;
      continue;
    }
    if (random.bernoulli((1 - chance[i]) / (2 - joint))) std::swap(i, holder);
    pick(i);
    held = joint - 1;
  }
  if (held > 0.5) pick(holder);  // 1, but for rounding
  random.shuffle(picks);
  return picks;
}

}  // namespace propense::review
