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
  statistics::Interval hidden{};  // the interval, as a count of hidden positives
};

// By the checked rows, on which the fit must rest.
Reading checked_reading(const fitting::Fit& fit);

// By the fit's own method, or the share that it was given. Fills `resamples` if it takes any.
Reading model_reading(const fitting::Fit& fit, Refitter& refitter, Resamples& resamples);

// Gives a reading that has its name and meaning the figures of this refit, which is by `method`.
Reading reading_by(Reading reading, const Refit& refit, const fitting::MethodSpec& method,
                   const fitting::Fit& fit, Refitter& refitter);

// With the class and the propensity swapped, if the method says that this fits the labels as well.
// It is taken to be as precise as `own`.
std::optional<Reading> swapped_reading(const fitting::Fit& fit, const Reading& own);

// Whether the labels are so few that a method's priors decide its prevalence.
bool has_few_labels(const fitting::Fit& fit);

// Whether they are too few to be divided among the refits that an assumption takes.
bool are_seeds(const fitting::Fit& fit);

// What the ranking alone allows, by a fit with a constant propensity and out-of-sample scores.
inline constexpr const char* few_labels_reading = "few labels";
Reading reading_without_priors(const fitting::Fit& fit, const Refit& constant);

}  // namespace propense::inference
