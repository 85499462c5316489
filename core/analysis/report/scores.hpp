// What the report shows of the rows' own scores.
#pragma once

#include <string>
#include <vector>

#include "analysis/inference.hpp"
#include "pipeline/fit.hpp"

namespace propense::analysis {

struct CalibrationBin {
  double predicted = 0;  // the mean of h = y e
  double observed = 0;   // the share that is labeled
  Interval interval{};
};

// Up to ten bins with equally many rows.
std::vector<CalibrationBin> label_calibration(const pipeline::Fit& fit);

// The share of the labeled rows, or of the unlabeled ones, in each twentieth of [0, 1].
std::vector<double> score_histogram(const pipeline::Fit& fit, bool labeled);

// An HTML table of the likeliest hidden positives that nobody has checked, with their cells in the
// named columns. Empty if there is none.
std::string top_rows_table(const pipeline::Fit& fit, const std::vector<std::string>& columns);

}  // namespace propense::analysis
