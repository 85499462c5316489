// The positives of a table or of a part of it, and how sure their number is.
#pragma once

#include "fitting/fit.hpp"

namespace propense::inference {

struct Counts {
  double size = 0;
  fitting::Figure labeled{}, missed{}, positives{};
  // These rest on checked rows, and hold a survey's sampling error too.
  std::optional<statistics::Interval> missed_interval{}, prevalence_interval{},
      labeled_share_interval{};

  // Of all the positives without a label, if rows have a value.
  struct Value {
    double found = 0, missed = 0;
    std::optional<statistics::Interval> interval{};
  };
  std::optional<Value> value{};

  // Without checks, the value is as unsure as the number of missed positives.
  void bound_value_by(statistics::Interval hidden) {
    if (!value || value->interval || !(missed.total > 0)) return;
    const double each = value->missed / missed.total;
    value->interval = {std::max(value->found, each * hidden.low),
                       std::max(value->found, each * hidden.high)};
  }

  // Of the positives.
  double labeled_share() const { return labeled.total / positives.total; }
};

class Counter {
 public:
  explicit Counter(const fitting::Fit& fit);

  Counts of_all() const { return of_parts({runtime::all_rows(fit_.data.rows)})[0]; }
  // The parts are all of the table, and their missed positives add up to its own.
  std::vector<Counts> of_parts(const std::vector<std::vector<std::int64_t>>& parts) const;

 private:
  void add_intervals(Counts& counts, const fitting::Remainder& rest,
                     fitting::StudyDesign::Rows rows) const;

  Counts::Value value_of(fitting::StudyDesign::Rows rows) const;

  const fitting::Fit& fit_;
  // By row. The errors of a survey are taken from the second pair, which holds those of the checks.
  std::vector<double> hidden_, positive_;
  std::vector<double> hidden_corrected_, corrected_;
  std::vector<double> values_;  // of all that a row stands for
};

}  // namespace propense::inference
