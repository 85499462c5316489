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

// A column whose cells lie largely beyond those of training, as later dates do, would move every
// score by a guess, and the estimate by many times that. This gives such columns cells like those
// of training instead, and returns their names. `x` is the table as it was encoded.
std::vector<std::string> set_aside_unseen_columns(const tables::Encoder& encoder,
                                                  const runtime::Matrix& x, tables::Table& table);

// Takes each class to look as it did in training, and only their shares to have changed. The share
// is no less than that of the labeled rows.
ShiftedPrevalence shifted_prevalence(const fitting::Model& model,
                                     std::span<const double> p_positive,
                                     std::span<const double> counts, double labeled_share);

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
