// Rows that are one case.
#pragma once

#include "fitting/fit.hpp"

namespace propense::fitting {

// A list of positives that was stacked on a table which holds them already makes a case-control
// study, and this says so in `spec`. Throws InputError if only some of them have such a twin.
Notices find_stacked_twins(const runtime::Matrix& x, const tables::Dataset& data,
                           tables::DataSpec& spec);

// The fit's level in cases and not in rows, if cases have several rows and one class.
std::optional<Level> level_in_cases(const Fit& fit);

}  // namespace propense::fitting
