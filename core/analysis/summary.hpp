#pragma once

#include <nlohmann/json_fwd.hpp>

#include "pipeline/fit.hpp"

namespace propense::analysis {

// The content of summary.json, less the timing.
nlohmann::ordered_json summarise(const pipeline::Fit& fit);

}  // namespace propense::analysis
