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

// Whatever a chooser says, a candidate gets this much of its weight in an even draw.
constexpr double least_share = 0.1;

// What is no weight counts as 0, and a certain candidate as the heaviest of the others.
Column with_floor(Column worth, std::span<const Candidate> candidates) {
  double heaviest = 0;
  for (const double own : worth) heaviest = std::isfinite(own) ? std::max(heaviest, own) : heaviest;
  double total = 0;
  double count = 0;
  for (std::size_t i = 0; i < worth.size(); ++i) {
    worth[i] = heaviest > 0 && worth[i] > 0 ? std::min(1.0, worth[i] / heaviest) : 0;
    total += worth[i];
    count += candidates[i].count;
  }
  const double least = least_share * std::max(1.0, total) / count;
  for (std::size_t i = 0; i < worth.size(); ++i)
    worth[i] = std::max(worth[i], least * candidates[i].count);
  return worth;
}

// New rows get twice the checks that would bring them level with the others, up to a limit.
void favour_new_rows(Column& worth, std::span<const Candidate> candidates, double earlier_checks,
                     double checks) {
  constexpr double largest_share = 0.8;
  std::array<double, 2> sizes{};
  std::array<double, 2> totals{};
  for (std::size_t i = 0; i < worth.size(); ++i) {
    sizes[candidates[i].is_new ? 1 : 0] += candidates[i].count;
    totals[candidates[i].is_new ? 1 : 0] += worth[i];
  }
  if (sizes[0] == 0 || sizes[1] == 0) return;
  const double own = sizes[1] / (sizes[0] + sizes[1]);
  const double wanted = own + 2 * own * earlier_checks / checks;
  const double share = std::max(own, std::min(wanted, largest_share));
  for (std::size_t i = 0; i < worth.size(); ++i)
    worth[i] *= candidates[i].is_new ? share / totals[1] : (1 - share) / totals[0];
}

// To at least this share of the worth of the `open` candidates.
void raise_new_rows(Column& worth, std::span<const Candidate> candidates,
                    std::span<const std::int64_t> open, double share) {
  std::array<double, 2> totals{};
  for (const auto i : open) totals[candidates[i].is_new ? 1 : 0] += worth[i];
  if (totals[1] == 0) return;
  const double factor = std::max(1.0, share / (1 - share) * totals[0] / totals[1]);
  for (const auto i : open) worth[i] *= candidates[i].is_new ? factor : 1;
}

const std::vector<std::string> goal_names{PROPENSE_GOAL_ESTIMATE, PROPENSE_GOAL_FIND};

}  // namespace

const char* name_of(Goal goal) { return goal_names[static_cast<int>(goal)].c_str(); }

Goal goal_named(std::string_view name) {
  const auto found = std::ranges::find(goal_names, runtime::lower_case(name));
  if (found != goal_names.end()) return static_cast<Goal>(found - goal_names.begin());
  throw InputError("there is no goal " + runtime::in_quotes(name) +
                   runtime::suggestion(name, goal_names));
}

Prices::Prices(std::span<const Candidate> candidates, const Order& order)
    : each(candidates.size(), 1), budget(static_cast<double>(order.count)) {
  if (order.budget <= 0 || candidates.empty()) return;
  std::ranges::transform(candidates, each.begin(), &Candidate::cost);
  budget = order.budget;
  const auto [cheapest, dearest] = std::ranges::minmax(each);
  if (cheapest < dearest || cheapest > budget) return;
  budget = std::floor(budget / cheapest + 1e-9);
  std::ranges::fill(each, 1);
}

Column chances(std::span<const Candidate> candidates, const Order& order, const Chooser& chooser) {
  const Prices prices(candidates, order);
  const Column& price = prices.each;
  Column chance(candidates.size(), 1);
  if (prices.budget >= statistics::sum(price)) return chance;
  const Column wished = chooser(candidates, order);
  Column worth = with_floor(wished, candidates);
  favour_new_rows(worth, candidates, order.earlier_checks, prices.budget / statistics::mean(price));

  // Room is kept for a pick by chance. Unequal prices leave part of a last row, which needs more.
  const auto [cheapest, dearest] = std::ranges::minmax(price);
  const double room =
      cheapest < dearest ? std::min(dearest, prices.budget / 20) : std::min(dearest, prices.budget);
  double left = prices.budget - (cheapest < dearest ? room : 0);
  const auto take = [&](std::int64_t i) {
    if (left - price[i] < room) return false;
    left -= price[i];
    return true;
  };
  std::vector<std::int64_t> open;
  std::vector<std::int64_t> certain;
  for (std::int64_t i = 0; i < std::ssize(wished); ++i)
    (wished[i] == std::numeric_limits<double>::infinity() ? certain : open).push_back(i);
  std::ranges::stable_sort(certain, std::greater(), [&](std::int64_t i) {
    return candidates[i].p_hidden * candidates[i].value / candidates[i].cost;
  });
  // What it takes to decide about the new rows may fill half of the checks that go by chance.
  const double to_decide = order.new_checks * statistics::mean(price);
  const double by_chance = std::min(2 * to_decide, prices.budget / 2);
  for (const auto i : certain) {
    if (left - price[i] < by_chance || !take(i)) open.push_back(i);
  }
  raise_new_rows(worth, candidates, open, std::min(to_decide / left, 0.5));

  // Those whose weight comes to more than one pick are certain too.
  std::ranges::stable_sort(open, {}, [&](std::int64_t i) { return worth[i]; });
  double total = 0;
  for (const auto i : open) total += worth[i] * price[i];
  for (; left * worth[open.back()] >= total && take(open.back()); open.pop_back())
    total -= worth[open.back()] * price[open.back()];
  for (const auto i : open) chance[i] = std::min(1.0, left * worth[i] / total);
  return chance;
}

// Ordered pivotal sampling (Deville and Tille 1998): neighbours in the order of group and score
// compete for their joint part of the budget, which spreads the picks evenly along that order.
std::vector<Pick> draw(std::span<const Candidate> candidates, const Order& order,
                       const Chooser& chooser, std::uint64_t seed, double* least_chance) {
  const Column chance = chances(candidates, order, chooser);
  if (least_chance != nullptr) *least_chance = std::ranges::min(chance);
  const Column price = Prices(candidates, order).each;
  Random random(derive_seed(seed, "draw"));
  auto queue = runtime::all_rows(std::ssize(candidates));
  random.shuffle(queue);
  std::ranges::stable_sort(queue, {}, [&](std::int64_t i) {
    return std::tie(candidates[i].is_new, candidates[i].groups, candidates[i].p_hidden);
  });

  std::vector<Pick> picks;
  const auto pick = [&](std::int64_t i) { picks.push_back({candidates[i].row, chance[i]}); };
  std::int64_t holder = 0;
  double held = 0;
  for (const auto i : queue) {
    if (chance[i] >= 1) {
      pick(i);
      continue;
    }
    // One of the two gets all of their joint part, or as much as pays for it, with the chance that
    // keeps each one's expectation.
    const double own = chance[i] * price[i];
    const double joint = held + own;
    const double gain = std::min(held, price[i] - own);
    const double loss = std::min(own, price[holder] - held);
    auto [winner, loser] = std::pair(holder, i);
    if (held == 0 || random.bernoulli(loss / (gain + loss))) std::swap(winner, loser);
    const bool is_paid = joint >= price[winner];
    if (is_paid) pick(winner);
    holder = is_paid ? loser : winner;
    held = is_paid ? joint - price[winner] : joint;
  }
  // With equal prices this is 0 or 1, but for rounding.
  const double last = held > 0 ? held / price[holder] : 0;
  if (last > 1 - 1e-6 || (last > 1e-6 && random.bernoulli(last))) pick(holder);
  random.shuffle(picks);
  return picks;
}

}  // namespace propense::review
