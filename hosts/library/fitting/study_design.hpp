// How the table was drawn, and so what a fit to it says of the population.
#pragma once

#include "fitting/method.hpp"
#include "statistics/intervals.hpp"
#include "tables/row_facts.hpp"

namespace propense::fitting {

// How many there are. A labeled row is positive, whatever a model says.
struct Level {
  double population = 0;
  double labeled = 0;
  double hidden = 0;

  double prevalence() const { return (labeled + hidden) / population; }
  double labeled_share() const { return labeled / population; }
  double label_frequency() const { return labeled / (labeled + hidden); }
  // The same rows, at another prevalence.
  Level at(double share) const {
    return {population, labeled, std::max(0.0, share * population - labeled)};
  }
  statistics::Interval hidden_at(statistics::Interval shares) const {
    return {at(shares.low).hidden, at(shares.high).hidden};
  }
};

// A total over the population, with its sampling errors.
struct Figure {
  double total = 0, total_error = 0;
  double share = 0, share_error = 0;  // of the part of the population that was asked about
  double reach = 0;                   // half the width of a 95% interval, in these errors
};

class StudyDesign {
 public:
  using Rows = std::span<const std::int64_t>;

  StudyDesign(tables::RowFacts facts, tables::Design design);

  // The rows of a case must all be there or not at all.
  StudyDesign select(Rows rows) const { return {facts_.select(rows), design_}; }
  // About `count` rows, in whole cases and ascending order.
  std::vector<std::int64_t> random_rows(std::int64_t count, std::uint64_t seed) const;

  bool is_case_control() const { return design_ == tables::Design::case_control; }
  // Whether the answers are about a population beyond the table, with its own sampling error.
  bool is_survey() const { return !units_.empty(); }
  // How many of the population each row stands for: none, for a separate sample of positives.
  const std::vector<double>& counts() const { return counts_; }
  // The first row of this one's group, or of its copies.
  std::int64_t case_of(std::int64_t row) const { return cases_.empty() ? row : cases_[row]; }
  // Whether rows are grouped, and a group has one label and so, it is taken, one class.
  bool cases_share_a_class() const { return !facts_.group.empty() && likeness_ >= 0.95; }

  // The first of the rows that one answer settles together with this one.
  std::int64_t unit_of(std::int64_t row) const {
    return cases_share_a_class() ? case_of(row) : row;
  }

  // Kish's effective number of cases, for these weights of the rows.
  double effective_cases(const std::vector<double>& weights) const;

  // What the method is told of the rows. It never sees the true classes.
  Evidence evidence(const MethodSpec& method) const;

  // With no hidden positives.
  Level level() const;
  // What a method that had this evidence says by these scores of the rows.
  Level level(const Prediction& scores, const Evidence& evidence) const;
  // The sum of p_hidden over the unlabeled part of the population.
  double hidden_by(const Prediction& scores) const;
  // The prevalence among the rows as the evidence weights them, and how fast the population's moves
  // with it.
  double prevalence_in_fit(double prevalence, const Evidence& evidence) const;
  double sensitivity(const Evidence& evidence) const;

  // Of one value a row, over `rows`. The errors are 0 unless this is a survey.
  Figure figure(std::span<const double> values, Rows rows) const;
  // Half the width of a 95% interval, in standard errors.
  double reach() const;
  // How many times larger the variance of the labeled share is than the evidence's weights say,
  // for the clusters; and for the copies. Each is at least 1.
  double cluster_effect() const;
  double copy_effect() const;
  std::int64_t lone_clusters() const { return std::ranges::count(units_in_stratum_, 1.0); }

 private:
  void find_units();
  double variance_of_total(std::span<const double> unit_totals) const;

  tables::RowFacts facts_;
  tables::Design design_;
  std::vector<double> counts_;
  std::vector<std::int64_t> cases_;
  double likeness_ = 0;  // the correlation of the labels within groups
  // A survey's first-stage units: each row's, or -1; each unit's stratum; each stratum's count.
  std::vector<std::int64_t> units_, stratum_of_;
  std::vector<double> units_in_stratum_;
};

}  // namespace propense::fitting
