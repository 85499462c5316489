#include "review/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "review/candidates.hpp"
#include "review/chooser.hpp"
#include "review/road.hpp"
#include "runtime/call.hpp"

namespace propense::review {
namespace {

using fitting::Draw;
using fitting::is_class;
using fitting::Verdict;

inference::Progress::Outlook outlook(const fitting::Fit& fit, const std::vector<Candidate>& open,
                                     std::int64_t rows, const fitting::Remainder& rest,
                                     double remaining, double new_checks, const Chooser& chooser) {
  inference::Progress::Outlook next{std::min(rows, std::ssize(open))};
  const auto to_find =
      chances(open, {Goal::find, rows, rest.effective_checks, 0, new_checks}, chooser);
  const auto to_estimate =
      chances(open, {Goal::estimate, rows, rest.effective_checks, 0, new_checks}, chooser);
  std::vector<double> scores;
  double variance = 0;
  double weight = 0;  // that one check would have, on average over the rows
  for (std::size_t i = 0; i < open.size(); ++i) {
    const double p = open[i].p_hidden;
    const double count = open[i].count;
    next.found += to_find[i] * fit.scores.p_hidden[open[i].row];
    scores.push_back(p);
    variance += count * count * p * (1 - p) * (1 / to_estimate[i] - 1);
    weight += count * count * (1 / to_estimate[i] - 1) / rest.size;
  }
  const auto [least, most] =
      (fit.rests_on_checks() ? fit.checks->reliability() : fitting::Reliability({}, {}))
          .found_among(scores, to_find);
  next.found_interval = {least, most};
  next.found = std::clamp(next.found, least, most);
  const double part =
      static_cast<double>(next.rows) / (static_cast<double>(next.rows) + rest.effective_checks);
  const double earlier = next.rows < std::ssize(open) ? rest.variance * std::pow(1 - part, 2) : 0;
  const auto [low, high] = statistics::count_interval(remaining, variance * part * part + earlier,
                                                      rest.size, weight * part);
  next.margin = (high - low) / 2;
  return next;
}

bool rows_stand_for_others(const fitting::Fit& fit) {
  return fit.data.sampling ||
         std::ranges::any_of(fit.design.counts(), [](double own) { return own != 0 && own != 1; });
}

// What a second look says of the first answers that were not looked at again.
struct Errors {
  double overlooked = 0, variance = 0;  // positive cases behind a no
  double mistaken = 0;                  // negative cases behind a yes
  double overlooked_count = 0;          // as the study counts them
};

Errors errors_of(const fitting::Fit& fit) {
  Errors errors;
  if (!fit.checks || !fit.checks->second_look) return errors;
  std::vector<double> counts(fit.data.rows);
  for (std::int64_t row = 0; row < fit.data.rows; ++row)
    counts[fit.design.unit_of(row)] += fit.design.counts()[row];
  for (const auto& [row, y, variance, was_yes] : fit.checks->second_look->rows) {
    if (fit.data.facts.label[row] == 1 || !fit.has_answer(row)) continue;
    const double error = y - fit.checks->answer[row];
    if (was_yes) {
      errors.mistaken -= error;
    } else {
      errors.overlooked += error;
      errors.overlooked_count += error * counts[fit.design.unit_of(row)];
      errors.variance += variance;
    }
  }
  return errors;
}

// `remaining` holds the overlooked positives too.
inference::Progress::Recall recall_of(const fitting::Fit& fit, const fitting::Remainder& rest,
                                      const Errors& errors, double remaining, double target) {
  const auto share = [](double known, double missed) {
    return missed > 0 ? known / (known + missed) : 1;
  };
  if (rows_stand_for_others(fit)) {
    const double known = fit.level.labeled + rest.found - errors.overlooked_count;
    return {share(known, remaining), share(known, rest.size + errors.overlooked_count)};
  }
  const auto& labels = fit.data.facts.label;
  const Evidence evidence = evidence_of(labels, fit.design, fit.draws);
  const std::int64_t open = evidence.unread + evidence.unknown;
  inference::Progress::Recall recall{.lower = evidence.lower_recall(),
                                     .target = target,
                                     .known = evidence.known,
                                     .unknown = evidence.unknown,
                                     .checked = evidence.answered,
                                     .unlabeled = evidence.answered + open};
  // Errors that a second look has met come on top of what the draws cannot rule out.
  constexpr double one_sided_reach = 1.645;
  const double known = static_cast<double>(evidence.known) - errors.mistaken;
  recall.overlooked = errors.overlooked > 1e-9 ? errors.overlooked : 0;
  const double most_overlooked =
      recall.overlooked > 0 ? errors.overlooked + one_sided_reach * std::sqrt(errors.variance) : 0;
  if (recall.lower > 0 && (errors.mistaken != 0 || most_overlooked > 0)) {
    const double unread = static_cast<double>(evidence.known) * (1 / recall.lower - 1);
    recall.lower = std::min(recall.lower, share(known, unread + most_overlooked));
  }
  // What remains was counted in rows.
  const double missed = std::max(0.0, remaining - errors.overlooked_count) *
                        static_cast<double>(open) / std::max(1.0, rest.size);
  recall.estimate = std::max(recall.lower, share(known, missed + recall.overlooked));
  if (target == 0) return recall;
  recall.may_stop = reaches(recall.lower, target);
  if (recall.may_stop) {
    recall.more_rows = 0;
  } else if (most_overlooked == 0) {
    recall.more_rows = Road(labels, fit.design, fit.draws, target).rows_left();
  }
  return recall;
}

}  // namespace

inference::Progress progress_of(const inference::Summary& summary, const ledger::Ledger& ledger,
                                std::span<const ledger::Placed> draws, std::int64_t rows,
                                double recall) {
  const fitting::Fit& fit = summary.fit;
  inference::Progress progress;
  for (const auto& [entry, draw, picks, places, is_second_look] : draws) {
    if (!draw.is_in_order) continue;
    const std::string goal =
        draw.chances == Draw::Chances::none ? "search" : ledger.draws()[entry].goal;
    auto& round = progress.rounds.emplace_back(inference::Progress::Round{goal, std::ssize(picks)});
    round.is_on_screen = ledger.draws()[entry].is_on_screen;
    for (std::size_t k = 0; k < picks.size(); ++k) {
      const auto [row, verdict] = std::pair(draw.picks[k].row, draw.picks[k].verdict);
      const bool is_labeled = row != Draw::gone && fit.data.facts.label[row] == 1;
      round.checked += is_class(verdict) ? 1 : 0;
      round.found += verdict == Verdict::yes ? 1 : 0;
      round.unsure += verdict == Verdict::unsure ? 1 : 0;
      progress.open += !is_class(verdict) && !is_labeled && places[k] != Draw::gone ? 1 : 0;
    }
  }
  for (const Draw& draw : fit.draws) {
    for (std::size_t k = 0; draw.is_in_order && k < draw.picks.size(); ++k) {
      const auto [row, verdict] = std::pair(draw.picks[k].row, draw.picks[k].verdict);
      progress.checked += is_class(verdict) ? 1 : 0;
      progress.found += verdict == Verdict::yes ? 1 : 0;
      progress.conflicts +=
          verdict == Verdict::no && row != Draw::gone && fit.data.facts.label[row] == 1 ? 1 : 0;
    }
  }
  double unreached = 0;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    if (fit.data.facts.label[row] == 1 ||
        (fit.checks && (fit.checks->is_reached(row) || fit.checks->has_answer(row))))
      continue;
    unreached += fit.data.sampling ? fit.data.sampling->counts[row] : 1;
  }
  progress.unreached = std::llround(unreached);

  const fitting::Remainder rest = remainder_of(fit);
  const Errors errors = errors_of(fit);
  const auto less_found = [&](double hidden) {
    return std::max(0.0, hidden - rest.found + errors.overlooked_count);
  };
  progress.remaining = less_found(fit.level.hidden);
  progress.interval = {0, rest.size};
  if (const auto& range = summary.findings.range) {
    progress.interval = {less_found(range->hidden.low), less_found(range->hidden.high)};
  }
  progress.recall = recall_of(fit, rest, errors, progress.remaining, recall);
  if (rows == 0) {
    const bool has_sheet = !progress.rounds.empty() && !progress.rounds.back().is_on_screen;
    rows = has_sheet ? progress.rounds.back().drawn : 100;
  }
  const Holes holes = summary.findings.holes;
  if (const auto open = candidates_of(fit, holes); !open.empty() && rows > 0)
    progress.outlook =
        outlook(fit, open, rows, rest, std::max(0.0, fit.level.hidden - rest.found),
                fit.rests_on_checks() ? 0 : checks_to_decide(holes), chooser_of(fit));
  return progress;
}

void bound_count_by_recall(fitting::Fit& fit) {
  if (!fit.rests_on_checks() || rows_stand_for_others(fit)) return;
  const Evidence evidence = evidence_of(fit.data.facts.label, fit.design, fit.draws);
  // The bound is on cases, and the count is of rows.
  if (static_cast<double>(evidence.unread + evidence.unknown) != remainder_of(fit).size) return;
  if (const double lower = evidence.lower_recall(); lower > 0)
    fit.checks->most_remaining = std::round(static_cast<double>(evidence.known) * (1 / lower - 1));
}

void require_countable_recall(const fitting::Fit& fit) {
  if (!rows_stand_for_others(fit)) return;
  throw InputError(runtime::setting("recall") +
                   (fit.data.sampling
                        ? ": the review draws from a sample of this table, so it cannot rule out "
                          "positives in the rest; fit to all the rows, with a larger " +
                              runtime::setting("max_rows")
                        : ": weighted rows stand for others that nobody can check; to bound the "
                          "recall among the rows themselves, fit without " +
                              runtime::setting("data.weight")));
}

}  // namespace propense::review
