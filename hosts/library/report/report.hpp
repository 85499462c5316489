#pragma once

#include "inference/hidden_list.hpp"
#include "inference/summary.hpp"

namespace propense::report {

// The content of report.html. The summary must have been made with `report` on.
std::string render_report(const inference::Summary& summary, const inference::HiddenList& list);

}  // namespace propense::report
