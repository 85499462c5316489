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
                     fitting::Study::Rows rows) const;

  const fitting::Fit& fit_;
  std::vector<double> hidden_, positive_;  // by row
};

}  // namespace propense::inference
