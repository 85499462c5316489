#include "inference/group_figures.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/selection.hpp"

namespace propense::inference {
namespace {

using Rows = std::vector<std::int64_t>;

constexpr std::size_t most_columns = 40;
constexpr std::int64_t rows_to_rank_columns = 20'000;

struct Tally {
  double rows = 0;
  double labeled = 0;
  double missed = 0;
  double propensity_sum = 0;
  double squares = 0;  // of the weights of the positives

  double positives() const { return labeled + missed; }
  double propensity() const { return labeled / positives(); }
  // How many of the population a typical positive case stands for.
  double weight(double rows_in_a_case) const { return rows_in_a_case * squares / positives(); }
};

// `scores` has an entry for each of `rows`.
std::vector<Tally> tally(const Grouping& grouping, const fitting::Fit& fit, const Rows& rows,
                         const fitting::Prediction& scores) {
  std::vector<Tally> tallies(grouping.groups.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Tally& group = tallies[grouping.group_of(rows[i])];
    const double count = fit.design.counts()[rows[i]];
    const double labeled = count * fit.data.facts.label[rows[i]];
    const double hidden = (count - labeled) * scores.p_hidden[i];
    group.rows += count;
    group.labeled += labeled;
    group.missed += hidden;
    group.squares += (labeled + hidden) * count;
    if (!scores.propensity.empty())
      group.propensity_sum += (labeled + hidden) * scores.propensity[i];
  }
  return tallies;
}

// The standard deviation, between groups, of the ratio of two of their sums.
template <class Part, class Whole>
double spread(const std::vector<Tally>& tallies, Part part, Whole whole) {
  double parts = 0;
  double wholes = 0;
  double squares = 0;
  for (const Tally& group : tallies) {
    if (std::invoke(whole, group) <= 0) continue;
    parts += std::invoke(part, group);
    wholes += std::invoke(whole, group);
    squares += std::pow(std::invoke(part, group), 2) / std::invoke(whole, group);
  }
  return wholes > 0 ? std::sqrt(std::max(0.0, squares / wholes - std::pow(parts / wholes, 2))) : 0;
}

// Of the logarithm of a group's propensity, which is its labels over its positives. The labels are
// a binomial count, and the positives are as unsure as the prevalence is.
double margin_by_counts(const Tally& group, double rows_in_a_case, const Reading& reading) {
  const double of_labels = group.weight(rows_in_a_case) * (1 - group.propensity()) / group.labeled;
  return std::hypot(statistics::normal_reach * std::sqrt(std::max(0.0, of_labels)),
                    std::log(reading.interval.high / reading.estimate));
}

// A group's missed positives are as unsure as its propensity, and as the whole table's range.
statistics::Interval missed_by_labels(const GroupFigures& group, double all_missed,
                                      const Trust& trust) {
  const double missed = group.missed();
  const auto range = trust.hidden();
  const double part = all_missed > 0 ? missed / all_missed : 0;
  statistics::Interval ends{part * range.low, part * range.high};
  if (const double labeled = group.counts.labeled.total; group.interval && labeled > 0) {
    ends = {std::min(ends.low, labeled / group.interval->high - labeled),
            std::max(ends.high, labeled / group.interval->low - labeled)};
  }
  return {std::min(ends.low, missed),
          std::max(missed, std::min(ends.high, group.counts.size - group.counts.labeled.total))};
}

// NaN for a group that too few of the subsets have.
std::vector<double> margins_by_resampling(const Grouping& grouping, const fitting::Fit& fit,
                                          const Resamples& resamples) {
  std::vector<std::vector<double>> logarithms(grouping.groups.size());
  for (const Refit& refit : resamples.fits) {
    const auto tallies = tally(grouping, fit, refit.rows, refit.scores);
    for (std::size_t g = 0; g < tallies.size(); ++g) {
      logarithms[g].push_back(std::log(tallies[g].propensity()));
    }
  }
  std::vector<double> margins;
  margins.reserve(logarithms.size());
  for (const auto& values : logarithms)
    margins.push_back(resamples.scale * statistics::student_margin(values));
  return margins;
}

// No part holds more than the whole can.
void keep_within(double most_missed, GroupFigures& group) {
  const double most = std::max(most_missed, group.missed());
  if (auto& ends = group.counts.missed_interval) ends->high = std::min(ends->high, most);
  const double labeled = group.counts.labeled.total;
  if (group.interval && labeled > 0)
    group.interval->low = std::max(group.interval->low, labeled / (labeled + most));
}

// The prevalence is as unsure as the missed positives are, and in a survey the labeled share too.
// There, checked rows have given an interval that holds both.
void bound_prevalence(const fitting::Fit& fit, GroupFigures& group) {
  Counts& counts = group.counts;
  if (!counts.missed_interval || (fit.rests_on_checks() && fit.design.is_survey())) return;
  const double of_labels = counts.labeled.reach * counts.labeled.share_error;
  const auto margin = [&](double end) {
    return std::hypot((end - group.missed()) / counts.size, of_labels);
  };
  counts.prevalence_interval = {
      std::max(0.0, group.prevalence() - margin(counts.missed_interval->low)),
      std::min(1.0, group.prevalence() + margin(counts.missed_interval->high))};
}

}  // namespace

std::vector<Grouping> telling_columns(const fitting::Fit& fit, runtime::ThreadPool& pool) {
  const Rows rows = statistics::random_rows(fit.data.rows, rows_to_rank_columns,
                                            derive_seed(fit.model.spec.seed, "groups"));
  fitting::Prediction scores{{}, {}, runtime::select_rows(fit.scores.p_hidden, rows)};
  if (!fit.scores.propensity.empty()) {
    scores.propensity = runtime::select_rows(fit.scores.propensity, rows);
  }
  auto columns = groupings_of(fit.data.features, pool);
  std::vector<std::pair<double, Grouping>> ranked(columns.size());
  pool.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    Grouping& grouping = columns[k];
    const auto tallies = tally(grouping, fit, rows, scores);
    if (std::ranges::count(tallies, 0.0, &Tally::rows) + 1 >= std::ssize(tallies)) return;
    ranked[k] = {spread(tallies, &Tally::propensity_sum, &Tally::positives) +
                     spread(tallies, &Tally::positives, &Tally::rows),
                 std::move(grouping)};
  });
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<Grouping> kept;
  kept.reserve(most_columns);
  for (const auto& name : fit.model.spec.data.by) kept.push_back(group_by(fit.data.features, name));
  for (auto& [interest, grouping] : ranked) {
    if (!grouping.group_of || kept.size() >= most_columns) continue;
    if (std::ranges::count(kept, grouping.column, &Grouping::column) == 0)
      name_groups(fit.data.features, kept.emplace_back(std::move(grouping)));
  }
  return kept;
}

std::vector<GroupFigures> group_figures(const fitting::Fit& fit,
                                        const std::vector<Grouping>& columns, const Trust& trust,
                                        runtime::ThreadPool& pool) {
  const Rows rows = runtime::all_rows(fit.data.rows);
  const Counter counter(fit);
  const auto cases =
      std::ranges::count_if(rows, [&](auto row) { return fit.design.case_of(row) == row; });
  const double rows_in_a_case = static_cast<double>(rows.size()) / static_cast<double>(cases);
  const bool has_propensity = !fit.scores.propensity.empty() && !fit.design.is_case_control();
  std::vector<std::vector<GroupFigures>> by_column(columns.size());
  pool.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    std::vector<Rows> members(columns[k].groups.size());
    for (const auto row : rows) members[columns[k].group_of(row)].push_back(row);
    const auto counts = counter.of_parts(members);
    const auto tallies = tally(columns[k], fit, rows, fit.scores);
    const auto resampled = margins_by_resampling(columns[k], fit, trust.resamples);
    for (std::size_t g = 0; g < tallies.size(); ++g) {
      if (counts[g].size == 0) continue;
      GroupFigures& group =
          by_column[k].emplace_back(GroupFigures{columns[k].name, columns[k].groups[g].name,
                                                 std::ssize(members[g]), counts[g], std::nan("")});
      group.vague_name = columns[k].groups[g].vague_name;
      for (const auto row : members[g])
        group.labeled_rows += fit.data.facts.label[row] == 1 ? 1 : 0;
      if (has_propensity) group.propensity = counts[g].labeled_share();
      if (fit.rests_on_checks()) {
        group.interval = counts[g].labeled_share_interval;
        continue;
      }
      if (!trust.reading) continue;
      // A model that holds the propensity still would make any group look sure by resampling alone.
      if (group.propensity > 0) {
        const double by_counts = margin_by_counts(tallies[g], rows_in_a_case, *trust.reading);
        group.interval =
            statistics::relative_interval(group.propensity, std::fmax(resampled[g], by_counts));
      } else if (group.propensity == 0) {
        // The rule of three, for a count of none.
        group.interval = {0,
                          std::min(1.0, 3 * tallies[g].weight(rows_in_a_case) / group.positives())};
      }
      group.counts.missed_interval = missed_by_labels(group, fit.level.hidden, trust);
      group.counts.bound_value_by(*group.counts.missed_interval);
    }
  });
  std::vector<GroupFigures> all;
  for (auto& figures : by_column) std::ranges::move(figures, std::back_inserter(all));
  for (auto& group : all) {
    if (trust.reading) keep_within(trust.hidden().high, group);
    bound_prevalence(fit, group);
  }
  return all;
}

}  // namespace propense::inference
