#include "review/progress.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "propense/random.hpp"

namespace propense::review {
namespace {

// Rows are judged by all that the answers taught, before the few random ones set the level.
std::vector<Candidate> candidates_of(const fitting::Fit& fit, std::span<const Round> rounds) {
  auto all = Cases(fit.data, fit.model.spec.data.design)
                 .candidates(fit.checks ? fit.checks->expected : fit.scores.p_hidden, rounds);
  for (const auto& name : fit.model.spec.data.by) {
    const auto grouping = inference::group_by(fit.data.features, name);
    for (Candidate& candidate : all) candidate.groups.push_back(grouping.group_of(candidate.row));
  }
  return all;
}

inference::Progress::Outlook outlook(const std::vector<Candidate>& open, std::int64_t rows,
                                     const fitting::Remainder& rest, double remaining) {
  inference::Progress::Outlook next{std::min(rows, std::ssize(open))};
  const auto to_find = chances(open, Goal::find, rows);
  const auto to_estimate = chances(open, Goal::estimate, rows);
  double variance = 0;
  double weight = 0;  // that one check would have, on average over the rows
  for (std::size_t i = 0; i < open.size(); ++i) {
    const auto& [row, p, count, groups] = open[i];
    next.found += to_find[i] * p;
    variance += count * count * p * (1 - p) * (1 / to_estimate[i] - 1);
    weight += count * count * (1 / to_estimate[i] - 1) / rest.size;
  }
  const double part =
      static_cast<double>(next.rows) / (static_cast<double>(next.rows) + rest.effective_checks);
  const double earlier = next.rows < std::ssize(open) ? rest.variance * std::pow(1 - part, 2) : 0;
  const auto [low, high] = statistics::count_interval(remaining, variance * part * part + earlier,
                                                      rest.size, weight * part);
  next.margin = (high - low) / 2;
  return next;
}

}  // namespace

inference::Progress progress_of(const inference::Summary& summary, std::span<const Round> rounds,
                                std::int64_t rows) {
  const fitting::Fit& fit = summary.fit;
  inference::Progress progress;
  for (const Round& round : rounds) {
    const auto found = round.count(Answer::yes);
    const auto checked = found + round.count(Answer::no);
    progress.rounds.push_back({name_of(round.goal), std::ssize(round.entries), checked, found,
                               round.count(Answer::unsure)});
    progress.checked += checked;
    progress.found += found;
  }
  progress.fit_warnings = texts_of(fit.model.method.warnings());
  std::ranges::copy(summary.findings.warnings, std::back_inserter(progress.fit_warnings));
  fitting::Remainder rest{.size = fit.level.population - fit.level.labeled};
  if (fit.checks)
    rest = fit.checks->remainder(runtime::all_rows(fit.data.rows), fit.data.facts.label, fit.study);
  const auto less_found = [&](double hidden) { return std::max(0.0, hidden - rest.found); };
  progress.remaining = less_found(fit.level.hidden);
  progress.interval = {0, rest.size};
  if (const auto& range = summary.findings.range) {
    progress.interval = {less_found(range->hidden.low), less_found(range->hidden.high)};
  }
  if (rows == 0) rows = rounds.empty() ? 100 : std::ssize(rounds.back().entries);
  if (const auto open = candidates_of(fit, rounds); !open.empty() && rows > 0)
    progress.outlook = outlook(open, rows, rest, progress.remaining);
  return progress;
}

Round next_round(const fitting::Fit& fit, std::span<const Round> rounds, Goal goal,
                 std::int64_t rows, std::uint64_t seed, Notices& warnings) {
  const auto open = candidates_of(fit, rounds);
  if (open.empty()) throw InputError("every row is labeled, checked or on a sheet already");
  if (std::ssize(open) < rows)
    warnings.push_back(fmt::format("only {} rows are left to verify", open.size()));
  const auto picks = draw(open, goal, rows, derive_seed(seed, "round", rounds.size()));
  return Cases(fit.data, fit.model.spec.data.design).round_of(picks, goal);
}

}  // namespace propense::review
