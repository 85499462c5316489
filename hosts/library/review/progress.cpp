#include "review/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "inference/grouping.hpp"
#include "inference/hidden_list.hpp"
#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "review/chooser.hpp"
#include "review/road.hpp"
#include "runtime/call.hpp"

namespace propense::review {
namespace {

using fitting::Draw;
using fitting::is_class;
using fitting::Verdict;
using Holes = std::span<const inference::Hole>;

// So many would turn up six positives in each hole, if its rows are only not labeled.
double checks_to_decide(const fitting::Fit& fit, Holes holes) {
  double checks = 0;
  for (const auto& hole : holes) checks += 6 / std::max(hole.positive_share, 1e-3);
  return fit.rests_on_checks() ? 0 : checks;
}

// The unlabeled cases that no draw has picked. They are judged by all that the answers taught,
// before the few random ones set the level.
std::vector<Candidate> candidates_of(const fitting::Fit& fit, Holes holes,
                                     std::optional<Goal> goal = {}) {
  const auto is_in_hole = inference::rows_in(holes, fit.data.features);
  const auto p_hidden = fit.checks
                            ? fit.checks->taught_for(fit, goal ? name_of(*goal) : fit.checks->goal)
                            : fit.scores.p_hidden;
  constexpr std::int64_t none = -1;
  constexpr std::int64_t picked = -2;
  std::vector<std::int64_t> candidate_of(fit.data.rows, none);
  for (const Draw& draw : fit.draws) {
    for (const auto& pick : draw.picks) {
      if (pick.row != Draw::gone) candidate_of[fit.study.unit_of(pick.row)] = picked;
    }
  }
  std::vector<Candidate> all;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    std::int64_t& own = candidate_of[fit.study.unit_of(row)];
    const double count = fit.study.counts()[row];
    if (fit.data.facts.label[row] == 1 || count == 0 || own == picked) continue;
    if (own == none) {
      own = std::ssize(all);
      all.push_back(
          {row, 0, 0, fit.rests_on_checks() ? !fit.checks->is_reached(row) : is_in_hole[row]});
    }
    const tables::RowFacts& facts = fit.data.facts;
    // One look settles a case, and all its rows count.
    if (!facts.cost.empty() && all[own].count == 0) all[own].cost = facts.cost[row];
    all[own].count += count;
    if (!facts.value.empty())
      all[own].value += (facts.value[row] - all[own].value) * count / all[own].count;
    all[own].p_hidden += (p_hidden[row] - all[own].p_hidden) * count / all[own].count;
  }
  for (const auto& name : fit.model.spec.data.by) {
    const auto grouping = inference::group_by(fit.data.features, name);
    for (Candidate& candidate : all) candidate.groups.push_back(grouping.group_of(candidate.row));
  }
  return all;
}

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

fitting::Remainder remainder_of(const fitting::Fit& fit) {
  return fit.checks ? fit.checks->remainder(fit.study)
                    : fitting::Remainder{.size = fit.level.population - fit.level.labeled};
}

bool rows_stand_for_others(const fitting::Fit& fit) {
  return fit.data.sampling ||
         std::ranges::any_of(fit.study.counts(), [](double own) { return own != 0 && own != 1; });
}

inference::Progress::Recall recall_of(const fitting::Fit& fit, const fitting::Remainder& rest,
                                      double remaining, double target) {
  const auto share = [](double known, double missed) {
    return missed > 0 ? known / (known + missed) : 1;
  };
  if (rows_stand_for_others(fit)) {
    const double known = fit.level.labeled + rest.found;
    return {share(known, remaining), share(known, rest.size)};
  }
  const auto& labels = fit.data.facts.label;
  const Evidence evidence = evidence_of(labels, fit.study, fit.draws);
  const std::int64_t open = evidence.unread + evidence.unknown;
  inference::Progress::Recall recall{.lower = evidence.lower_recall(),
                                     .target = target,
                                     .known = evidence.known,
                                     .unknown = evidence.unknown,
                                     .checked = evidence.answered,
                                     .unlabeled = evidence.answered + open};
  // What remains was counted in rows.
  const double missed =
      open > 0 ? remaining * static_cast<double>(open) / std::max(1.0, rest.size) : 0;
  recall.estimate = std::max(recall.lower, share(static_cast<double>(evidence.known), missed));
  if (target == 0) return recall;
  recall.may_stop = reaches(recall.lower, target);
  recall.more_rows = recall.may_stop ? 0 : Road(labels, fit.study, fit.draws, target).rows_left();
  return recall;
}

// A sample lacks most of a large table's likeliest rows, so those are sought in all of it. They
// follow the sample's rows, as rows that stand only for themselves.
std::vector<inference::HiddenList::Row> add_leaders(std::vector<Candidate>& open,
                                                    const fitting::Fit& fit,
                                                    const ledger::Ledger& ledger,
                                                    ledger::Roll& roll, std::int64_t rows,
                                                    runtime::ThreadPool& pool) {
  const ledger::RowIndex& index = roll.current(ledger, fit.data).index;
  std::set<ledger::RowKey> taken;
  for (const auto place : roll.picked_places(ledger)) taken.insert(index.key_at(place));
  auto leaders = inference::likeliest_in_whole_table(fit, rows + std::ssize(taken), pool);
  std::erase_if(leaders,
                [&](const auto& row) { return !taken.insert(index.key_at(row.place)).second; });
  std::erase_if(open, [&](const Candidate& candidate) {
    return taken.contains(index.key_at(ledger::place_of(fit.data, candidate.row)));
  });
  for (Candidate& candidate : open) candidate.p_hidden = fit.scores.p_hidden[candidate.row];
  for (std::int64_t k = 0; k < std::ssize(leaders); ++k)
    open.push_back({.row = fit.data.rows + k,
                    .p_hidden = leaders[k].p_hidden,
                    .value = leaders[k].value,
                    .cost = leaders[k].cost});
  return leaders;
}

}  // namespace

inference::Progress progress_of(const inference::Summary& summary, const ledger::Ledger& ledger,
                                std::span<const ledger::Placed> draws, std::int64_t rows,
                                double recall) {
  const fitting::Fit& fit = summary.fit;
  inference::Progress progress;
  for (const auto& [entry, draw, picks, places, is_second_look] : draws) {
    if (!draw.is_in_order) continue;
    auto& round = progress.rounds.emplace_back(
        inference::Progress::Round{ledger.draws()[entry].goal, std::ssize(picks)});
    for (std::size_t k = 0; k < picks.size(); ++k) {
      const auto& [row, chance, verdict, first] = draw.picks[k];
      const bool is_labeled = row != Draw::gone && fit.data.facts.label[row] == 1;
      round.checked += is_class(verdict) ? 1 : 0;
      round.found += verdict == Verdict::yes ? 1 : 0;
      round.unsure += verdict == Verdict::unsure ? 1 : 0;
      progress.open += !is_class(verdict) && !is_labeled && places[k] != Draw::gone ? 1 : 0;
    }
  }
  for (const Draw& draw : fit.draws) {
    for (std::size_t k = 0; draw.is_in_order && k < draw.picks.size(); ++k) {
      const auto& [row, chance, verdict, first] = draw.picks[k];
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
  const auto less_found = [&](double hidden) { return std::max(0.0, hidden - rest.found); };
  progress.remaining = less_found(fit.level.hidden);
  progress.interval = {0, rest.size};
  if (const auto& range = summary.findings.range) {
    progress.interval = {less_found(range->hidden.low), less_found(range->hidden.high)};
  }
  progress.recall = recall_of(fit, rest, progress.remaining, recall);
  if (rows == 0) rows = progress.rounds.empty() ? 100 : progress.rounds.back().drawn;
  const Holes holes = summary.findings.holes;
  if (const auto open = candidates_of(fit, holes); !open.empty() && rows > 0)
    progress.outlook = outlook(fit, open, rows, rest, progress.remaining,
                               checks_to_decide(fit, holes), chooser_of(fit));
  return progress;
}

void bound_count_by_recall(fitting::Fit& fit) {
  if (!fit.rests_on_checks() || rows_stand_for_others(fit)) return;
  const Evidence evidence = evidence_of(fit.data.facts.label, fit.study, fit.draws);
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

void draw_round(const fitting::Fit& fit, Holes holes, ledger::Ledger& ledger, ledger::Roll& roll,
                Order order, double recall, std::uint64_t seed, runtime::ThreadPool& pool,
                Notices& notices) {
  const tables::Dataset& data = fit.data;
  const Goal goal = order.goal;
  auto open = candidates_of(fit, holes, goal);
  if (open.empty()) return notices.push_back({"no_rows_left", {}});
  order.earlier_checks = remainder_of(fit).effective_checks;
  order.new_checks = checks_to_decide(fit, holes);
  if (std::ssize(open) < order.count)
    notices.push_back({"few_rows_left", {{"rows", std::ssize(open)}}});
  const double cheapest = std::ranges::min(open, {}, &Candidate::cost).cost;
  if (order.budget > 0 && order.budget < cheapest) {
    throw InputError(fmt::format("{}: {:g} pays for no row, as the cheapest costs {:g}",
                                 runtime::setting("budget"), order.budget, cheapest));
  }
  // A sample's cheapest row may not be the table's.
  const std::int64_t rows =
      order.budget > 0 ? std::llround(std::min(1e5, 2 * order.budget / cheapest)) : order.count;
  std::vector<inference::HiddenList::Row> leaders;
  if (data.sampling && goal == Goal::find)
    leaders = add_leaders(open, fit, ledger, roll, rows, pool);

  ledger::Entry round{.round = ledger.next_round(), .goal = name_of(goal), .recall = recall};
  Chooser chooser = chooser_of(fit, &notices, leaders);
  if (recall > 0 && goal == Goal::find)
    chooser = Road(data.facts.label, fit.study, fit.draws, recall).steer(open, order, chooser);
  if (order.budget <= 0 && order.count < std::min(rows, std::ssize(open)))
    notices.push_back({"few_rows_needed", {{"rows", order.count}}});
  std::vector<std::int64_t> places;
  for (const auto& [row, chance] :
       draw(open, order, chooser, derive_seed(seed, "round", round.round - 1),
            data.sampling ? nullptr : &round.least_chance)) {
    if (row >= data.rows) {
      round.picks.push_back({0, leaders[row - data.rows].id, chance});
      places.push_back(leaders[row - data.rows].place);
      continue;
    }
    // A row of a sample had to get into that first.
    round.picks.push_back(
        {0, data.id(row), chance / (data.sampling ? data.sampling->counts[row] : 1)});
    places.push_back(ledger::place_of(data, row));
  }
  if (places.empty()) return notices.push_back({"budget_too_small", {}});
  roll.add_draw(ledger, data, std::move(round), places);
}

}  // namespace propense::review
