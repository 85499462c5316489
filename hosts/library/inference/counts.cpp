#include "inference/counts.hpp"

#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

// Clusters whose totals happen to tie show no error at all. Their rows then count as a simple
// random sample, for Wilson's interval of a part of the whole.
void widen_ties(Counts& counts, double effective_rows) {
  const auto widen = [](auto& ends, double whole, double rows) {
    if (!ends || ends->high - ends->low > 1e-9 * whole) return;
    const double variance = std::max(0.0, ends->low * (whole - ends->low)) / rows;
    ends = statistics::count_interval(ends->low, variance, whole, whole / rows);
  };
  widen(counts.missed_interval, counts.size, effective_rows);
  widen(counts.prevalence_interval, 1, effective_rows);
  widen(counts.labeled_share_interval, 1, effective_rows * counts.positives.share);
}

}  // namespace

Counter::Counter(const fitting::Fit& fit)
    : fit_(fit), hidden_(fit.hidden_by_row()), positive_(fit.data.facts.label) {
  std::ranges::transform(positive_, hidden_, positive_.begin(), std::plus());
  corrected_ = hidden_corrected_ = fit.rests_on_checks() ? fit.checks->corrected() : positive_;
  std::ranges::transform(corrected_, fit.data.facts.label, hidden_corrected_.begin(), std::minus());
  if (!fit.data.facts.value.empty())
    values_ = statistics::product(fit.data.facts.value, fit.design.counts());
}

std::vector<Counts> Counter::of_parts(const std::vector<std::vector<std::int64_t>>& parts) const {
  const auto& labels = fit_.data.facts.label;
  std::vector<Counts> all;
  std::vector<fitting::Remainder> rests;
  std::vector<double> remaining;
  double wanted = fit_.level.hidden;
  for (const auto& rows : parts) {
    Counts& counts = all.emplace_back(Counts{0, fit_.design.figure(labels, rows),
                                             fit_.design.figure(hidden_, rows),
                                             fit_.design.figure(positive_, rows)});
    for (const auto row : rows) counts.size += fit_.design.counts()[row];
    if (!values_.empty()) counts.value = value_of(rows);
    if (!fit_.rests_on_checks()) continue;
    remaining.push_back(rests.emplace_back(fit_.checks->remainder(rows, fit_.design)).estimate);
    wanted = std::max(0.0, wanted - rests.back().found);
  }
  // A part's own checks overrule the model. What that leaves of the total is spread by the model.
  const auto guessed = [&](std::size_t k) {
    return std::max(0.0, all[k].missed.total - rests[k].found);
  };
  double by_model = 1e-300;
  for (std::size_t k = 0; k < rests.size(); ++k) by_model += guessed(k);
  const double own = statistics::sum(remaining);
  for (std::size_t k = 0; k < rests.size(); ++k) {
    Counts& counts = all[k];
    const double part = own > wanted ? remaining[k] / own : guessed(k) / by_model;
    const double left = remaining[k] + (wanted - own) * part;
    rests[k].estimate = std::clamp(left, 0.0, rests[k].size);
    counts.missed.total = rests[k].found + rests[k].estimate;
    counts.positives.total = counts.labeled.total + counts.missed.total;
    for (auto* figure : {&counts.missed, &counts.positives})
      figure->share = figure->total / counts.size;
    add_intervals(counts, rests[k], parts[k]);
    if (!fit_.design.is_survey()) continue;
    const auto weights = runtime::select_rows(fit_.design.counts(), parts[k]);
    widen_ties(counts, statistics::effective_size(weights));
  }
  return all;
}

// The checks are a sample of the table, and a survey's table a sample of the population. The
// clusters' totals of the corrected classes vary by both. They do not show the skew of a small
// count, or rows of unknown class, by which the checks' own interval reaches further than its
// variance.
void Counter::add_intervals(Counts& counts, const fitting::Remainder& rest,
                            fitting::StudyDesign::Rows rows) const {
  const double below = std::max(0.0, rest.estimate - rest.interval.low);
  const double above = std::max(0.0, rest.interval.high - rest.estimate);
  const double by_variance = statistics::normal_reach * std::sqrt(rest.variance);
  double reach = 0;
  if (fit_.design.is_survey()) {
    for (auto [figure, values] :
         {std::pair(&counts.missed, &hidden_corrected_), {&counts.positives, &corrected_}}) {
      const fitting::Figure own = fit_.design.figure(*values, rows);
      std::tie(figure->total_error, figure->share_error, reach) =
          std::tie(own.total_error, own.share_error, own.reach);
    }
  }
  // `down` and `up` are the checks' own distances, on the scale of `centre`.
  const auto joined = [&](double centre, double down, double up, double error, double most) {
    const auto widened = [&](double own, double of_count) {
      const double beyond = of_count > by_variance ? 1 - std::pow(by_variance / of_count, 2) : 0;
      return std::max(own, std::hypot(reach * error, own * std::sqrt(beyond)));
    };
    return statistics::Interval{std::max(0.0, centre - widened(down, below)),
                                std::min(most, centre + widened(up, above))};
  };
  const double missed = counts.missed.total;
  counts.missed_interval = joined(missed, below, above, counts.missed.total_error, HUGE_VAL);
  counts.prevalence_interval = joined(counts.positives.share, below / counts.size,
                                      above / counts.size, counts.positives.share_error, 1);

  const double share = counts.labeled_share();
  if (!(share > 0)) return;
  const double labeled = counts.labeled.total;
  double error = 0;
  if (fit_.design.is_survey()) {
    std::vector<double> residuals(corrected_.size());
    for (const auto row : rows)
      residuals[row] = fit_.data.facts.label[row] - share * corrected_[row];
    error = fit_.design.figure(residuals, rows).total_error / counts.positives.total;
  }
  counts.labeled_share_interval =
      joined(share, share - labeled / (labeled + missed + above),
             labeled / (labeled + std::max(0.0, missed - below)) - share, error, 1);
}

Counts::Value Counter::value_of(fitting::StudyDesign::Rows rows) const {
  Counts::Value value;
  for (const auto row : rows) {
    value.missed += values_[row] * hidden_[row];
    if (fit_.checks && fit_.checks->answer[row] == 1) value.found += values_[row] * hidden_[row];
  }
  if (!fit_.rests_on_checks()) return value;
  const fitting::Remainder rest = fit_.checks->remainder(rows, fit_.design, values_);
  value.missed = rest.found + rest.estimate;
  double margin = 0;
  if (fit_.design.is_survey()) {
    const auto own =
        fit_.design.figure(statistics::product(hidden_corrected_, fit_.data.facts.value), rows);
    margin = own.reach * own.total_error;
  }
  value.interval = {std::max(0.0, std::min(rest.found + rest.interval.low, value.missed - margin)),
                    std::max(rest.found + rest.interval.high, value.missed + margin)};
  return value;
}

}  // namespace propense::inference
