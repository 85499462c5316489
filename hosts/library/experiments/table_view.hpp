// What every format tells of a comparison: its table, and who won.
#pragma once

#include <nlohmann/json.hpp>

#include "experiments/comparison.hpp"
#include "report/templates.hpp"

namespace propense::experiments {

using report::View;

View view_of(const Metric& metric);
View view_of(const Comparison& table);

// "0.712 ± 0.013 (1 failed)"
std::string estimate_text(const Comparison::Entry& entry);
std::string rank_text(const Comparison::Entry& entry);

// Who won, and whether that could be chance, as plain text.
std::string verdict_of(const Comparison& table);

// What the marks in a table mean, as plain text.
std::string legend();

}  // namespace propense::experiments
