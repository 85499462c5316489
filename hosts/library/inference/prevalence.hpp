// How far to trust the prevalence: given one assumption, and across several.
#pragma once

#include <string>

#include "inference/refits.hpp"
#include "statistics/intervals.hpp"

namespace propense::inference {

// The prevalence under one assumption. No figure is below the labeled share.
struct Reading {
  std::string name;
  std::string meaning;
  double estimate = 0;
  statistics::Interval interval{};  // 95%
  std::string basis{};  // of the interval: verified_rows, known, standard_error or resampling
};

// The fit's own. Fills `resamples` if it takes any.
Reading own_reading(const fitting::Fit& fit, Refitter& refitter, Resamples& resamples);

Reading reading_under(const Settings::Assumption& assumption, const fitting::Fit& fit,
                      Refitter& refitter);

// For the prevalence of this very table, so it closes as more of its rows are checked.
statistics::Interval verified_interval(const fitting::VerifiedSample& sample);

}  // namespace propense::inference
