// Which rows to check.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace propense::review {

enum class Goal { estimate, find };

// A row, or the rows of one case, that could be checked.
struct Candidate {
  std::int64_t row = 0;
  double p_hidden = 0;
  double count = 1;                   // of the population that it stands for
  std::vector<std::size_t> groups{};  // its group in each column whose counts matter
};

struct Pick {
  std::int64_t row = 0;
  double chance = 0;  // that it had of being picked
};

// Each candidate's chance in a draw of `count`. None is 0, so the answers can stand for all.
std::vector<double> chances(std::span<const Candidate> candidates, Goal goal, std::int64_t count);

// Exactly `count` of the candidates, or all if there are no more. The order is random, so whoever
// stops early still has a fair sample.
std::vector<Pick> draw(std::span<const Candidate> candidates, Goal goal, std::int64_t count,
                       std::uint64_t seed);

}  // namespace propense::review
