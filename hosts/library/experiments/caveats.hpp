#pragma once

#include <string>
#include <vector>

#include "experiments/plan.hpp"

namespace propense::experiments {

// What a reader of this experiment's tables must be told, in plain sentences. Most have none.
std::vector<std::string> caveats_of(const Plan& plan);

}  // namespace propense::experiments
