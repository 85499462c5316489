// Rows whose class someone knows, and what they say of the rows whose class nobody does.
#pragma once

#include <cmath>
#include <vector>

#include "fitting/correction.hpp"
#include "fitting/pooling.hpp"
#include "fitting/reliability.hpp"
#include "fitting/second_look.hpp"
#include "runtime/matrix.hpp"
#include "statistics/intervals.hpp"

namespace propense::fitting {

struct Fit;

// Of some unlabeled rows. All counts are the population's.
struct Remainder {
  double found = 0;     // positives among those with an answer
  double size = 0;      // of those without one
  double estimate = 0;  // of the positives among those
  double variance = 0;
  statistics::Interval interval{};
  double effective_checks = 0;
};

class Checks {
 public:
  Checks(const tables::Dataset& data, const StudyDesign& design, const Draws& draws,
         const Prediction& scores, Notices& notices);

  // Each has one value a row.
  std::vector<double> answer;  // 1, 0 or NaN. A picked row that was labeled later has 1.
  std::vector<double> reach;   // how many other rows its answer stands for
  // p_hidden for the count, by a corrector that saw no answer in the row's fold.
  std::vector<double> expected{};
  // p_hidden for the next draw, by one that saw all answers and had this goal.
  std::vector<double> taught{};
  std::string goal{};
  std::optional<SecondLook> second_look;
  bool is_sample = false;  // whether the answers speak for rows beside their own
  // A bound from elsewhere on the positives that remain, at which intervals of the count end.
  double most_remaining = HUGE_VAL;

  bool has_answer(std::int64_t row) const { return !std::isnan(answer[row]); }
  // Whether some answered draw could reach the row.
  bool is_reached(std::int64_t row) const { return pooled_.rows[row].is_reached; }
  // The rows with an answer; with `positive`, those whose answer is yes.
  std::int64_t count(bool positive = false) const;

  // Fills in `expected` and `taught`, and returns the corrector behind the latter.
  Corrector learn(const Fit& fit, Notices& warnings);
  // All that the next draw needs, in a fraction of that time. No count may rest on it.
  Corrector learn_to_rank(const Fit& fit, std::string_view wanted, Notices& warnings);
  // `taught`, for a draw that may have another goal.
  std::vector<double> taught_for(const Fit& fit, std::string_view wanted) const;
  // Rows that no draw reached may hold these multiples of the hidden positives that the method
  // itself gave them.
  void allow_for_unreached(statistics::Interval multiples);

  // With `counts`, each row stands for so much, such as its value, in place of the study's count.
  Remainder remainder(StudyDesign::Rows rows, const StudyDesign& design,
                      std::span<const double> counts = {}) const;
  Remainder remainder(const StudyDesign& design) const;  // of the whole table
  Reliability reliability() const { return {expected, answer}; }
  // One number a row, whose weighted mean over any rows is unbiased for that of their classes.
  // A drawn row without an answer has `unknown_class`, or else the method's guess.
  std::vector<double> corrected(std::optional<double> unknown_class = {}) const;

 private:
  struct Term;
  struct Usual {
    double mean = 0, error = 0;
  };
  bool is_open(std::int64_t row) const { return labels_[row] == 0 && !has_answer(row); }
  bool is_unknown(std::int64_t row) const;
  Lesson lesson(const Fit& fit, std::string_view for_goal) const;
  // A corrector that saw all answers, with its p_hidden of each row.
  std::pair<Corrector, std::vector<double>> teach(const Fit& fit, std::string_view wanted,
                                                  Notices& warnings) const;
  void hold_out(const Fit& fit, const ScoredRows& rows);
  // What an open unit of a class counts for on average, with the standard error of that.
  Usual usual_count(bool of_positive, StudyDesign::Rows rows, std::span<const double> counts) const;
  Remainder of_reached(StudyDesign::Rows rows, const StudyDesign& design,
                       std::span<const double> counts) const;
  void judge_unreached(const Prediction& scores, const StudyDesign& design);

  std::vector<double> labels_;
  // The class of a row that is labeled or answered, allowing for a first reviewer's errors; and the
  // variance of that.
  std::vector<double> class_, doubt_;
  std::vector<double> by_method_;  // its own p_hidden
  Pooled pooled_;
  // The positives among unreached rows, as multiples of their `expected`.
  double unreached_ = 1;
  statistics::Interval unreached_ends_{1, 1};
  double method_over_expected_ = 1;  // among those rows
};

}  // namespace propense::fitting
