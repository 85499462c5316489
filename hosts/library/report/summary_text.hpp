#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "inference/summary.hpp"

namespace propense::report {

// The content of summary.json, less the timing.
nlohmann::ordered_json to_json(const inference::Summary& summary);
nlohmann::ordered_json to_json(const inference::GroupFigures& group);

// What a summary.json holds of the further fits. Throws if it is damaged.
inference::Findings findings_in(const nlohmann::ordered_json& summary);

// A few lines for a terminal.
std::string overview(const inference::Summary& summary);

}  // namespace propense::report
