// What the report shows of the rows' own scores.
#pragma once

#include <vector>

#include "fitting/fit.hpp"
#include "statistics/intervals.hpp"

namespace propense::report {

struct CalibrationBin {
  double predicted = 0;  // the mean of h = y e
  double observed = 0;   // the share that is labeled
  statistics::Interval interval{};
};

// Up to ten bins with equally many rows.
std::vector<CalibrationBin> label_calibration(const fitting::Fit& fit);

// The share of the labeled rows, or of the unlabeled ones, in each twentieth of [0, 1].
std::vector<double> score_histogram(const fitting::Fit& fit, bool labeled);

}  // namespace propense::report
