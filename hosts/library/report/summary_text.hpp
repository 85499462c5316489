#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "inference/summary.hpp"

namespace propense::report {

// The content of summary.json, less the timing.
nlohmann::ordered_json to_json(const inference::Summary& summary);

// The parts of it that take further fits: the readings of the prevalence, and the bias test.
void add_readings(nlohmann::ordered_json& summary, const inference::Findings& findings);

// What was done in this study, with citations, for the methods section of a paper.
std::string methods_paragraph(const inference::Summary& summary);

// A few lines for a terminal.
std::string overview(const inference::Summary& summary);

}  // namespace propense::report
