#include "review/candidates.hpp"

#include "inference/grouping.hpp"

namespace propense::review {

using fitting::Draw;

std::vector<Candidate> candidates_of(const fitting::Fit& fit, Holes holes,
                                     std::optional<Goal> goal) {
  const auto is_in_hole = inference::rows_in(holes, fit.data.features);
  const auto p_hidden = fit.checks
                            ? fit.checks->taught_for(fit, goal ? name_of(*goal) : fit.checks->goal)
                            : fit.scores.p_hidden;
  constexpr std::int64_t none = -1;
  constexpr std::int64_t picked = -2;
  std::vector<std::int64_t> candidate_of(fit.data.rows, none);
  for (const Draw& draw : fit.draws) {
    for (const auto& pick : draw.picks) {
      if (pick.row != Draw::gone) candidate_of[fit.design.unit_of(pick.row)] = picked;
    }
  }
  std::vector<Candidate> all;
  for (std::int64_t row = 0; row < fit.data.rows; ++row) {
    std::int64_t& own = candidate_of[fit.design.unit_of(row)];
    const double count = fit.design.counts()[row];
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

double checks_to_decide(Holes holes) {
  double checks = 0;
  for (const auto& hole : holes) checks += 6 / std::max(hole.positive_share, 1e-3);
  return checks;
}

fitting::Remainder remainder_of(const fitting::Fit& fit) {
  return fit.checks ? fit.checks->remainder(fit.design)
                    : fitting::Remainder{.size = fit.level.population - fit.level.labeled};
}

}  // namespace propense::review
