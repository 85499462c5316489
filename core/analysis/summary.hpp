#pragma once

#include <nlohmann/json_fwd.hpp>

#include "pipeline/fit.hpp"

namespace propense::analysis {

// The content of summary.json, less the timing. Unless the pipeline turns `report` off, this takes
// further fits, for the intervals and tests.
nlohmann::ordered_json summarise(runtime::Engine& engine, const pipeline::Fit& fit);

}  // namespace propense::analysis
