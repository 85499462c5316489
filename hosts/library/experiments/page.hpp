#pragma once

#include <set>
#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// A warning or a failure, with the runs that have it in common. It has none if it is the plan's.
struct Trouble {
  std::string text;
  bool is_failure = false;
  std::size_t runs = 0;
  std::set<std::string> methods{}, data{};
};

// results.html: who won, then the figures and tables of each kind of labels, then the terms.
std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         const std::vector<Trouble>& troubles, std::span<const Cell> cells = {});

}  // namespace propense::experiments
