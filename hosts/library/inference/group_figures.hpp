// Who is under-labeled.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inference/counts.hpp"
#include "inference/grouping.hpp"
#include "inference/prevalence.hpp"

namespace propense::inference {

struct GroupFigures {
  std::string column;
  std::string group;
  std::int64_t rows = 0;  // of the table
  Counts counts{};
  // The share of its positives that have a label, by `counts`.
  double propensity = 0;
  std::optional<statistics::Interval> interval{};
  std::int64_t labeled_rows = 0;  // of the table, even if they are a separate sample
  std::string vague_name{};       // see Grouping

  double positives() const { return counts.positives.total; }
  double prevalence() const { return positives() / counts.size; }
  double missed() const { return counts.missed.total; }
};

// How sure the whole table's figures are. Without a reading, groups have no intervals.
struct Trust {
  const std::optional<Reading>& reading;
  std::optional<statistics::Interval> hidden_range;
  const Resamples& resamples;

  statistics::Interval hidden() const { return hidden_range.value_or(reading->hidden); }
};

// Those of --by, and then the columns whose groups differ most in their scores, in that order.
std::vector<Grouping> telling_columns(const fitting::Fit& fit, runtime::ThreadPool& pool);

std::vector<GroupFigures> group_figures(const fitting::Fit& fit,
                                        const std::vector<Grouping>& columns, const Trust& trust,
                                        runtime::ThreadPool& pool);

}  // namespace propense::inference
