// Rows whose class someone knows, and what they say of the rows whose class nobody does.
#pragma once

#include <cmath>

#include "fitting/calibration.hpp"
#include "fitting/study.hpp"
#include "notices/notice.hpp"
#include "statistics/intervals.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

// Of some unlabeled rows. All counts are the population's.
struct Remainder {
  double found = 0;     // positives among those with an answer
  double size = 0;      // of those without one
  double estimate = 0;  // of the positives among those
  double variance = 0;
  statistics::Interval interval{};
  double effective_checks = 0;
};

// Each has one value a row.
struct Checks {
  std::vector<double> answer;  // of an unlabeled row: 1, 0 or NaN
  // How many unchecked rows it stands for, beside itself. 0 unless a random draw chose it.
  std::vector<double> reach;
  // p_hidden as the answers teach it. That of a row with an answer is by the others alone.
  std::vector<double> expected{};
  bool is_sample = false;  // whether the answers speak for all the unlabeled rows

  // Throws InputError for a labeled row answered with no, and for two answers that disagree.
  // Verified rows that are plainly no random sample get no reach, and a warning.
  Checks(const tables::Dataset& data, const Study& study, const Prediction& scores,
         Notices& warnings);

  bool has_answer(std::int64_t row) const { return !std::isnan(answer[row]); }
  // The rows with an answer; with `positive`, those whose answer is yes.
  std::int64_t count(bool positive = false) const;

  // Fills in `expected`, and returns the coefficients of Calibration::of_hidden behind it.
  std::vector<double> learn(const runtime::Matrix& x, const Prediction& scores,
                            const std::vector<double>& labels, const Study& study,
                            std::uint64_t seed);

  Remainder remainder(Study::Rows rows, const std::vector<double>& labels,
                      const Study& study) const;
};

std::string unanswered_warning(double blank, double drawn);

}  // namespace propense::fitting
