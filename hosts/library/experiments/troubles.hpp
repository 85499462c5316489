// The failures and the warnings of an experiment.
#pragma once

#include "experiments/runner.hpp"

namespace propense::experiments {

// Notices that differ only in their numbers are one trouble, so that thousands become a few.
struct Trouble {
  Notice example;
  bool is_failure = false;
  std::vector<const Cell*> cells{};  // none if it is the experiment's as a whole

  // The example, after where it arose.
  Notice placed(const Plan& plan) const;
};

// The warnings of the whole, then those of the cells, and then the failures.
std::vector<Trouble> troubles_of(const Plan& plan, std::span<const Cell> cells);

}  // namespace propense::experiments
