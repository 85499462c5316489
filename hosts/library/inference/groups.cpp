#include "inference/groups.hpp"

#include <algorithm>
#include <cmath>

#include "propense/random.hpp"
#include "statistics/metrics.hpp"
#include "statistics/regression.hpp"

namespace propense::inference {
namespace {

using Rows = std::vector<std::int64_t>;

constexpr std::size_t most_columns = 40;
constexpr std::size_t most_drivers = 20;
constexpr std::int64_t rows_to_rank_columns = 20'000;
constexpr std::int64_t rows_to_probe = 150;

struct Tally {
  double rows = 0;
  double labeled = 0;
  double missed = 0;
  double propensity_sum = 0;
  double doubt = 0;  // the sum of p_hidden (1 - p_hidden)

  double positives() const { return labeled + missed; }
  double propensity() const { return propensity_sum / positives(); }
};

// `scores` has an entry for each of `rows`.
std::vector<Tally> tally(const Grouping& grouping, const std::vector<double>& labels,
                         const Rows& rows, const fitting::Prediction& scores) {
  std::vector<Tally> tallies(grouping.groups.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Tally& group = tallies[grouping.group_of(rows[i])];
    const double labeled = labels[rows[i]];
    const double hidden = (1 - labeled) * scores.p_hidden[i];
    group.rows += 1;
    group.labeled += labeled;
    group.missed += hidden;
    group.doubt += hidden * (1 - hidden);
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
// a binomial count. The positives are as unsure as the prevalence is; or, with verified rows, as
// the group's own part of those rows would leave them.
double margin_by_counts(const Tally& group, double all_doubt, const fitting::Fit& fit,
                        const Reading& reading) {
  const double of_labels = (1 - group.propensity()) / group.propensity_sum;
  double of_positives = std::log(reading.interval.high / reading.estimate);
  if (fit.verified) {
    const double variance = fit.verified->variance * std::pow(fit.verified->unchecked, 2);
    const double own_part = all_doubt > 0 ? group.doubt / all_doubt : 0;
    of_positives = statistics::normal_reach * std::sqrt(variance * own_part) / group.positives();
  }
  return std::hypot(statistics::normal_reach * std::sqrt(std::max(0.0, of_labels)), of_positives);
}

// NaN for a group that too few of the subsets have.
std::vector<double> margins_by_resampling(const Grouping& grouping, const fitting::Fit& fit,
                                          const Resamples& resamples) {
  std::vector<std::vector<double>> logarithms(grouping.groups.size());
  for (const Refit& refit : resamples.fits) {
    const auto tallies = tally(grouping, fit.data.facts.label, refit.rows, refit.scores);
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

// Copies of `rows` in which the encoded columns that `is_changed` accepts are those of `donor`.
template <class IsChanged>
runtime::Matrix with_cells_of(const runtime::Matrix& x, const Rows& rows, std::int64_t donor,
                              const IsChanged& is_changed) {
  runtime::Matrix changed{std::ssize(rows), x.columns, {}, {0}, {}};
  for (const auto row : rows) {
    std::vector<std::pair<std::int64_t, double>> entries;
    for (const bool from_donor : {false, true}) {
      runtime::for_each_entry(x.view(), from_donor ? donor : row, [&](auto column, double value) {
        if (is_changed(column) == from_donor) entries.emplace_back(column, value);
      });
    }
    std::ranges::sort(entries);
    for (const auto& [column, value] : entries) {
      changed.column_indices.push_back(column);
      changed.values.push_back(value);
    }
    changed.row_starts.push_back(std::ssize(changed.values));
  }
  return x.is_sparse() ? changed : runtime::dense_copy(changed.view());
}

Driver::Effect widest_contrast(const std::vector<double>& means,
                               const std::vector<std::string>& settings) {
  const auto [low, high] = std::ranges::minmax_element(means);
  return {*high - *low, settings[low - means.begin()], settings[high - means.begin()]};
}

}  // namespace

std::vector<Grouping> telling_columns(const fitting::Fit& fit, runtime::ThreadPool& pool) {
  const Rows rows = statistics::random_rows(fit.data.rows, rows_to_rank_columns,
                                            derive_seed(fit.model.spec.seed, "groups"));
  fitting::Prediction scores{{}, {}, runtime::select_rows(fit.scores.p_hidden, rows)};
  if (!fit.scores.propensity.empty()) {
    scores.propensity = runtime::select_rows(fit.scores.propensity, rows);
  }
  const auto columns = groupable_columns(fit.data.features);
  std::vector<std::pair<double, Grouping>> ranked(columns.size());
  pool.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    Grouping grouping = group_by(fit.data.features, columns[k]);
    const auto tallies = tally(grouping, fit.data.facts.label, rows, scores);
    if (std::ranges::count(tallies, 0.0, &Tally::rows) + 1 >= std::ssize(tallies)) return;
    ranked[k] = {spread(tallies, &Tally::propensity_sum, &Tally::positives) +
                     spread(tallies, &Tally::positives, &Tally::rows),
                 std::move(grouping)};
  });
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<Grouping> kept;
  for (auto& [interest, grouping] : ranked) {
    if (grouping.group_of && kept.size() < most_columns) kept.push_back(std::move(grouping));
  }
  return kept;
}

std::vector<GroupFigures> group_figures(const fitting::Fit& fit,
                                        const std::vector<Grouping>& columns,
                                        const std::optional<Reading>& reading,
                                        const Resamples& resamples, runtime::ThreadPool& pool) {
  const Rows rows = runtime::all_rows(fit.data.rows);
  std::vector<std::vector<GroupFigures>> by_column(columns.size());
  pool.parallel_for(std::ssize(columns), [&](std::int64_t k) {
    const auto tallies = tally(columns[k], fit.data.facts.label, rows, fit.scores);
    const auto resampled = margins_by_resampling(columns[k], fit, resamples);
    double all_doubt = 0;
    for (const Tally& group : tallies) all_doubt += group.doubt;
    for (std::size_t g = 0; g < tallies.size(); ++g) {
      const Tally& group = tallies[g];
      if (group.rows == 0) continue;
      GroupFigures& figures = by_column[k].emplace_back(GroupFigures{
          fit.data.features.name(columns[k].column), columns[k].groups[g].name,
          std::llround(group.rows), std::llround(group.labeled), group.missed, group.propensity()});
      if (!reading || group.propensity_sum <= 0) continue;
      // A model that holds the propensity still would make any group look sure by resampling alone.
      figures.interval = statistics::relative_interval(
          figures.propensity,
          std::fmax(resampled[g], margin_by_counts(group, all_doubt, fit, *reading)));
    }
  });
  std::vector<GroupFigures> all;
  for (auto& figures : by_column) std::ranges::move(figures, std::back_inserter(all));
  return all;
}

std::vector<Driver> drivers(const fitting::Fit& fit, const std::vector<Grouping>& columns) {
  const tables::Table& table = fit.data.features;
  const Rows rows = statistics::random_rows(fit.data.rows, rows_to_probe,
                                            derive_seed(fit.model.spec.seed, "drivers"));
  // The propensity means something only at positives.
  std::vector<double> weights = runtime::select_rows(fit.scores.p_positive, rows);
  for (double& weight : weights) weight += 1e-9;
  const auto origins = fit.model.encoder.origins();

  std::set<std::string> of_made_up_rows;
  std::vector<Driver> found;
  for (const Grouping& grouping :
       std::span(columns).first(std::min(columns.size(), most_drivers))) {
    std::vector<std::string> settings;
    std::vector<double> classes;
    std::vector<double> propensities;
    for (const auto& [name, donor] : grouping.groups) {
      if (!donor) continue;
      const auto scores = fit.model.predict(
          with_cells_of(fit.x, rows, *donor,
                        [&](std::int64_t j) { return origins[j] == grouping.column; }),
          of_made_up_rows);
      settings.push_back(table.sparse ? name : cell_text(table.columns[grouping.column], *donor));
      classes.push_back(statistics::mean(scores.p_positive));
      if (scores.propensity.empty()) continue;
      propensities.push_back(statistics::dot(scores.propensity, weights) /
                             statistics::mean(weights) / static_cast<double>(rows.size()));
    }
    if (settings.size() < 2) continue;
    found.push_back({table.name(grouping.column), widest_contrast(classes, settings)});
    if (!propensities.empty()) found.back().on_propensity = widest_contrast(propensities, settings);
  }
  return found;
}

}  // namespace propense::inference
