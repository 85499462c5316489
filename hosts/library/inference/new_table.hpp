// The prevalence of a table that the model was not fitted on, and how its columns have moved.
#pragma once

#include "fitting/model.hpp"
#include "statistics/intervals.hpp"

namespace propense::inference {

struct ShiftedPrevalence {
  double estimate = 0;
  statistics::Interval interval{};
  double mean_score = 0;  // which holds only while the share of positives is that of training
};

// Takes each class to look as it did in training, and only their shares to have changed.
ShiftedPrevalence shifted_prevalence(const fitting::Model& model,
                                     std::span<const double> p_positive,
                                     std::span<const double> counts);

struct Drift {
  std::string column;
  double shift = 0;   // of its mean, in standard deviations, beyond what the new share explains
  double spread = 1;  // its standard deviation, over that which was to be expected
  bool drifted = false;
};

// Largest first. `seen` are the new table's moments of the profile's columns.
std::vector<Drift> drift_of(const fitting::Model& model, const fitting::Moments& seen, double rows,
                            double prevalence);

}  // namespace propense::inference
