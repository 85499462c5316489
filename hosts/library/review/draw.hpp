// Which rows to check.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace propense::review {

enum class Goal { estimate, find };
const char* name_of(Goal goal);
// Throws InputError for another name.
Goal goal_named(std::string_view name);

struct Order {
  Goal goal = Goal::estimate;
  std::int64_t count = 0;
  double earlier_checks = 0;  // that chance has given to the rows which are not new
  double budget = 0;          // of cost; if above 0, it takes the place of `count`
  double new_checks = 0;      // that it takes to tell whether the new rows hold any positives
};

// A row, or the rows of one case, that could be checked.
struct Candidate {
  std::int64_t row = 0;
  double p_hidden = 0;
  double count = 1;  // of the population that it stands for
  // No answered draw could reach it, though there were some; or before any, it lies in a hole.
  bool is_new = false;
  std::vector<std::size_t> groups{};  // its group in each column whose counts matter
  double value = 1;                   // if it is positive
  double cost = 1;                    // of checking it; above 0
};

// A round's budget, and what each candidate takes of it. Equal prices are all 1.
struct Prices {
  Prices(std::span<const Candidate> candidates, const Order& order);

  std::vector<double> each;
  double budget = 0;
};

// Gives each candidate a weight, or infinity to take it for certain. Any numbers will do.
using Chooser = std::function<std::vector<double>(std::span<const Candidate>, const Order&)>;

struct Pick {
  std::int64_t row = 0;
  double chance = 0;  // that it had of being picked
};

// Each candidate's chance in such a draw. None is 0, so the answers can stand for all.
std::vector<double> chances(std::span<const Candidate> candidates, const Order& order,
                            const Chooser& chooser);

// Exactly `count` of the candidates, or all if there are no more. A budget is passed only by a row
// that costs over a twentieth of it. The order is random, so whoever stops early still has a fair
// sample.
std::vector<Pick> draw(std::span<const Candidate> candidates, const Order& order,
                       const Chooser& chooser, std::uint64_t seed, double* least_chance = nullptr);

}  // namespace propense::review
