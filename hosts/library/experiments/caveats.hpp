#pragma once

#include "experiments/plan.hpp"

namespace propense::experiments {

// What a reader of this experiment's tables must be told. Most have none.
Notices caveats_of(const Plan& plan);

}  // namespace propense::experiments
