// Who is under-labeled, and which columns drive the scores.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "inference/grouping.hpp"
#include "inference/prevalence.hpp"

namespace propense::inference {

struct GroupFigures {
  std::string column;
  std::string group;
  std::int64_t rows = 0;
  std::int64_t labeled = 0;
  double missed = 0;      // the sum of p_hidden
  double propensity = 0;  // the mean over its positives, of which an unlabeled row is p_hidden
  std::optional<statistics::Interval> interval{};

  double positives() const { return static_cast<double>(labeled) + missed; }
};

// How far a mean score moves when one column is set to `from` and then to `to`, all else as it is.
struct Driver {
  struct Effect {
    double size = 0;
    std::string from{}, to{};
  };

  std::string column;
  Effect on_class{};
  std::optional<Effect> on_propensity{};
};

// The columns whose groups differ most in their scores, in that order.
std::vector<Grouping> telling_columns(const fitting::Fit& fit, runtime::ThreadPool& pool);

// The fit must have a propensity. Without its `reading` there are no intervals.
std::vector<GroupFigures> group_figures(const fitting::Fit& fit,
                                        const std::vector<Grouping>& columns,
                                        const std::optional<Reading>& reading,
                                        const Resamples& resamples, runtime::ThreadPool& pool);

std::vector<Driver> drivers(const fitting::Fit& fit, const std::vector<Grouping>& columns);

}  // namespace propense::inference
