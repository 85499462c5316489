#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "pipeline/fit.hpp"

namespace propense::analysis {

// The content of report.html. `summary` is that of the same fit, made with `report` on.
std::string render_report(const pipeline::Fit& fit, const nlohmann::ordered_json& summary);

}  // namespace propense::analysis
