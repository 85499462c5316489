// Which rows to verify.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace propense::review {

struct Pick {
  std::int64_t index = 0;
  double probability = 0;  // that it had of being picked
};

// Exactly `count` of the candidates, or all if there are no more. Doubtful ones are likelier, but
// each has a known chance, so that the answers can be weighted to stand for all. The order is
// random, so whoever stops early still has a fair sample.
std::vector<Pick> pick_for_audit(std::span<const double> p_hidden, std::int64_t count,
                                 std::uint64_t seed);

}  // namespace propense::review
