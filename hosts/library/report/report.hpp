#pragma once

#include "inference/summary.hpp"

namespace propense::report {

// The content of report.html. The summary must have been made with `report` on.
std::string render_report(const inference::Summary& summary);

}  // namespace propense::report
