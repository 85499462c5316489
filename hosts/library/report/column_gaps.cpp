#include "report/column_gaps.hpp"

#include <algorithm>
#include <cmath>

#include "inference/hidden_list.hpp"
#include "statistics/metrics.hpp"
#include "tables/cells/words.hpp"

namespace propense::report {
namespace {

using Figures = std::vector<inference::GroupFigures>;

using inference::fewest_rows_shown;

Figures without_single_rows(Figures groups) {
  inference::GroupFigures pool{groups[0].column, "(small groups)"};
  const auto take = [&](const inference::GroupFigures& group) {
    pool.rows += group.rows;
    pool.labeled_rows += group.labeled_rows;
    pool.counts.size += group.counts.size;
    pool.counts.labeled.total += group.counts.labeled.total;
    pool.counts.missed.total += group.missed();
    pool.counts.positives.total += group.positives();
  };
  std::erase_if(groups, [&](const auto& group) {
    if (group.rows < fewest_rows_shown) take(group);
    return group.rows < fewest_rows_shown;
  });
  for (auto& group : groups) {
    if (!group.vague_name.empty()) group.group = group.vague_name;
  }
  if (pool.rows > 0) groups.push_back(std::move(pool));
  return groups;
}

std::vector<ShownGroup> shown_groups(const fitting::Fit& fit, const Figures& figures) {
  const auto whole = [&](double total, const auto& part) {
    std::vector<double> values;
    for (const auto& group : figures) values.push_back(part(group.counts));
    return apportioned(values, total);
  };
  const fitting::Level& level = fit.level;
  const auto rows = whole(level.population, [](const auto& counts) { return counts.size; });
  const auto labeled =
      whole(level.labeled, [](const auto& counts) { return counts.labeled.total; });
  const auto missed = whole(level.hidden, [](const auto& counts) { return counts.missed.total; });
  std::vector<ShownGroup> groups;
  for (std::size_t g = 0; g < figures.size(); ++g) {
    const inference::GroupFigures& exact = figures[g];
    const auto share_of = [&](double count) {
      return count / (fit.design.is_case_control() ? rows[g] : labeled[g] + count);
    };
    ShownGroup& group =
        groups.emplace_back(ShownGroup{exact, rows[g], labeled[g], missed[g], share_of(missed[g])});
    if (const auto& ends = exact.counts.missed_interval) {
      group.missed_ends = {std::min(std::round(ends->low), missed[g]),
                           std::max(std::round(ends->high), missed[g])};
      if (!std::isnan(group.share)) {
        group.share_ends = {std::fmin(share_of(group.missed_ends->low), group.share),
                            std::min(1.0, share_of(group.missed_ends->high))};
      }
    }
    group.chance_ends = group.share_ends;
    if (exact.interval && !fit.design.is_case_control())
      group.chance_ends = {1 - exact.interval->high, 1 - exact.interval->low};
    const double positives_in_table =
        exact.positives() * static_cast<double>(exact.rows) / exact.counts.size;
    // Checks tell what is so in this table, where even a fair coin labels some groups more.
    if (group.chance_ends && fit.basis() == fitting::Basis::checks && !fit.design.is_survey()) {
      const double trials = fit.design.is_case_control() ? rows[g] : positives_in_table;
      const double luck =
          statistics::normal_reach * std::sqrt(group.share * (1 - group.share) / trials);
      auto& [low, high] = *group.chance_ends;
      low = group.share - std::hypot(group.share - low, luck);
      high = group.share + std::hypot(high - group.share, luck);
    }
    group.is_compared = !std::isnan(group.share) && positives_in_table >= 10 &&
                        exact.positives() >= 0.01 * (level.labeled + level.hidden);
  }
  return groups;
}

// Each side's error is read off the half of its interval that faces the other.
double chance_of_gap(const ShownGroup& high, const ShownGroup& low) {
  if (!high.chance_ends || !low.chance_ends) return 1;
  const double margin =
      std::hypot(high.share - high.chance_ends->low, low.chance_ends->high - low.share);
  if (!(high.share > low.share)) return 1;
  return std::erfc(statistics::normal_reach * (high.share - low.share) / margin / std::sqrt(2.0));
}

// Beside a separate sample of positives, the doubt about the level moves all groups together. What
// parts two groups is their labels for each unlabeled row, whose ratio has Woolf's error.
double chance_of_split(const ShownGroup& high, const ShownGroup& low,
                       const fitting::StudyDesign& design) {
  const auto labeled = [](const ShownGroup& group) { return group.exact.labeled_rows + 0.5; };
  const auto rate = [&](const ShownGroup& group) { return labeled(group) / group.rows; };
  const auto variance = [&](const ShownGroup& group) {
    return 1 / labeled(group) + 1 / (group.exact.rows - group.exact.labeled_rows + 0.5);
  };
  const double both =
      (variance(high) + variance(low)) * design.cluster_effect() * design.copy_effect();
  return std::min(1.0, std::erfc(std::log(rate(high) / rate(low)) / std::sqrt(2 * both)));
}

void compare_groups(ColumnGap& gap, double columns_searched, const fitting::Fit& fit) {
  std::vector<std::size_t> compared;
  for (std::size_t g = 0; g < gap.groups.size(); ++g) {
    if (gap.groups[g].is_compared) compared.push_back(g);
  }
  if (compared.size() < 2) return;
  std::ranges::stable_sort(compared, {}, [&](std::size_t g) { return gap.groups[g].share; });
  gap.lowest = compared.front();
  gap.highest = compared.back();
  const auto size = static_cast<double>(compared.size());
  const double tests = size * (size - 1) / 2 * (gap.is_asked ? 1 : columns_searched);
  const ShownGroup& high = gap.groups[*gap.highest];
  const ShownGroup& low = gap.groups[*gap.lowest];
  const bool is_split = fit.design.is_case_control() && !fit.rests_on_checks();
  gap.p_value = std::min(
      1.0, tests * (is_split ? chance_of_split(high, low, fit.design) : chance_of_gap(high, low)));
}

// The test on checked rows sees only the features, so a gap may overrule it. That takes a tenth of
// its level, which keeps the false alarms of both together below 5.5%.
Gaps verdict_on(std::span<ColumnGap> columns, const inference::BiasTest* test) {
  Gaps gaps;
  double p = test != nullptr ? test->p_value : 1;
  for (const ColumnGap& gap : columns) p = std::min(p, gap.p_value * (test != nullptr ? 10 : 1));
  if (test != nullptr || p < 0.05) gaps.p_value = p;
  auto named = test != nullptr ? test->columns : std::vector<inference::BiasTest::Column>();
  for (ColumnGap& gap : columns) {
    const auto own = std::ranges::find(named, gap.column, &inference::BiasTest::Column::name);
    // Where the gap itself is clear, the verdict names the same group as its sentence does.
    if (gap.is_beyond_chance()) {
      gaps.missed.push_back(gap.column + "=" + gap.groups[*gap.highest].exact.group);
      if (own != named.end()) named.erase(own);
    } else if (own != named.end() && gap.highest) {
      gap.p_value = own->p_value;
    }
    gap.p_value = std::max(gap.p_value, p);
  }
  for (const auto& column : named) gaps.missed.push_back(column.missed);
  return gaps;
}

}  // namespace

std::vector<double> apportioned(const std::vector<double>& values, double total) {
  std::vector<double> whole = values;
  for (double& value : whole) value = std::floor(value);
  auto order = runtime::all_rows(std::ssize(values));
  std::ranges::stable_sort(order, std::greater(), [&](auto k) { return values[k] - whole[k]; });
  const auto left = std::clamp<std::int64_t>(
      std::llround(std::round(total) - statistics::sum(whole)), 0, std::ssize(values));
  for (const auto k : std::span(order).first(left)) ++whole[k];
  return whole;
}

Gaps gaps_of(const inference::Summary& summary) {
  if (inference::only_ranks(summary.fit)) return {};
  const fitting::PipelineSpec& spec = summary.fit.model.spec;
  std::vector<Figures> columns;
  for (const auto& group : summary.findings.groups) {
    if (columns.empty() || columns.back()[0].column != group.column) columns.emplace_back();
    columns.back().push_back(group);
  }
  std::vector<ColumnGap> all;
  for (Figures& figures : columns) {
    if (!spec.report_rows) figures = without_single_rows(std::move(figures));
    ColumnGap gap{figures[0].column, tables::lists(spec.data.by, figures[0].column),
                  shown_groups(summary.fit, figures)};
    compare_groups(gap, static_cast<double>(columns.size()), summary.fit);
    all.push_back(std::move(gap));
  }
  // A case-control table's gaps are in the share that is positive, which is no matter of bias.
  const auto of_bias = summary.fit.design.is_case_control() ? std::span<ColumnGap>() : all;
  const auto& test = summary.findings.bias_test;
  Gaps gaps;
  if (summary.fit.rests_on_checks())
    gaps = verdict_on(of_bias, test && test->is_direct() ? &*test : nullptr);
  gaps.columns = std::move(all);
  std::ranges::stable_sort(gaps.columns, {}, [](const ColumnGap& gap) {
    return std::tuple(!gap.is_asked, gap.is_beyond_chance() ? gap.p_value : 1, -gap.gap());
  });
  return gaps;
}

}  // namespace propense::report
