#include "study/corrected_rows.hpp"

#include "propense/numerics/shift.hpp"
#include "statistics/metrics.hpp"
#include "statistics/odds.hpp"

namespace propense::study {
namespace {

constexpr double fewest_for_normal_errors = 30;

std::vector<fitting::Verdict> verdicts_of(const fitting::Fit& fit) {
  std::vector<fitting::Verdict> verdicts(fit.data.rows);
  for (const fitting::Draw& draw : fit.draws) {
    for (const auto& pick : draw.picks) {
      if (pick.row == fitting::Draw::gone || pick.verdict == fitting::Verdict::blank) continue;
      auto& verdict = verdicts[fit.design.unit_of(pick.row)];
      if (!fitting::is_class(verdict) || fitting::is_class(pick.verdict)) verdict = pick.verdict;
    }
  }
  for (std::int64_t row = 0; row < fit.data.rows; ++row)
    verdicts[row] = verdicts[fit.design.unit_of(row)];
  return verdicts;
}

// The study's count also makes the picks stand for just as many rows as there are, and allows for
// picks that left the table. The undrawn rows take up that difference, so that a paper has one
// prevalence and not two.
void level_with_the_count(const fitting::Fit& fit, const std::vector<std::int64_t>& rows,
                          std::vector<std::vector<double>>& columns, Notices& notices) {
  const fitting::Remainder rest = fit.checks->remainder(rows, fit.design);
  double wanted = rest.found + rest.estimate;
  std::vector<std::int64_t> undrawn;
  std::vector<double> log_odds;
  for (const auto row : rows) {
    const double label = fit.data.facts.label[row];
    const bool is_undrawn =
        label == 0 && !fit.checks->has_answer(row) && columns[1][row] == columns[2][row];
    wanted += fit.design.counts()[row] * (label - (is_undrawn ? 0 : columns[0][row]));
    if (!is_undrawn) continue;
    undrawn.push_back(row);
    log_odds.push_back(statistics::log_odds(columns[0][row]));
  }
  const auto counts = runtime::select_rows(fit.design.counts(), undrawn);
  const double size = statistics::sum(counts);
  if (size == 0) return;
  if (rest.effective_checks < fewest_for_normal_errors)
    notices.push_back({"export_few_checks", {{"checks", rest.effective_checks}}});
  const double shift =
      numerics::shift_to_mean(log_odds, counts, std::clamp(wanted / size, 1e-9, 1 - 1e-9));
  for (auto& column : columns) {
    for (std::size_t k = 0; k < undrawn.size(); ++k)
      column[undrawn[k]] = 1 / (1 + std::exp(-log_odds[k] - shift));
  }
}

}  // namespace

CorrectedRows corrected_rows(const fitting::Fit& fit, Notices& notices) {
  CorrectedRows found{.answers = verdicts_of(fit)};
  if (!fit.rests_on_checks()) {
    notices.push_back({"export_unchecked", {}});
    found.columns.emplace_back(fit.data.rows, std::nan(""));
    return found;
  }
  const fitting::Checks& checks = *fit.checks;
  const auto& labels = fit.data.facts.label;
  auto rows = runtime::all_rows(fit.data.rows);
  found.has_unreached = std::ranges::any_of(rows, [&](std::int64_t row) {
    return !checks.is_reached(row) && labels[row] == 0 && !checks.has_answer(row);
  });
  if (found.has_unreached) notices.push_back({"export_unreached", {}});
  if (checks.count() >
      std::ranges::count_if(rows, [&](auto row) { return checks.has_answer(row); }))
    notices.push_back({"export_picks_gone", {}});
  // The labeled ones of the unreached rows go too, or they would be all that is left of those.
  const auto is_left_out = [&](std::int64_t row) {
    return (found.has_unreached && !checks.is_reached(row)) ||
           (fit.design.is_case_control() && labels[row] == 1);
  };
  std::erase_if(rows, is_left_out);

  found.columns = {checks.corrected(), checks.corrected(0), checks.corrected(1)};
  level_with_the_count(fit, rows, found.columns, notices);
  if (found.columns[1] == found.columns[2]) found.columns.resize(1);
  if (found.columns.size() > 1) notices.push_back({"export_unanswered", {}});
  for (auto& column : found.columns) {
    for (std::int64_t row = 0; row < fit.data.rows; ++row) {
      if (is_left_out(row)) column[row] = std::nan("");
    }
  }
  return found;
}

}  // namespace propense::study
