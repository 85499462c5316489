#pragma once

#include "inference/summary.hpp"
#include "report/templates.hpp"

namespace propense::report {

// The figures that the terminal and the page both tell, so that the two cannot disagree.
View view_of(const inference::Summary& summary);

}  // namespace propense::report
