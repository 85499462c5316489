// What the report shows of the rows' own scores.
#pragma once

#include <vector>

#include "fitting/fit.hpp"
#include "report/templates.hpp"

namespace propense::report {

// Up to ten bins with equally many rows. Each has the mean of h = y e as its `x`, and the share
// that is labeled as its `y`, with an interval from `low` to `high`.
View label_calibration(const fitting::Fit& fit);

// The share of the labeled rows, or of the unlabeled ones, in each twentieth of [0, 1].
std::vector<double> score_histogram(const fitting::Fit& fit, bool labeled);

}  // namespace propense::report
