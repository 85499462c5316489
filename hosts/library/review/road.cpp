#include "review/road.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/matrix.hpp"

namespace propense::review {
namespace {

using fitting::Draw;
using fitting::is_class;
using fitting::Verdict;

// The yield of ranking is judged by this last part of the ranked rows.
constexpr double recent_share = 0.4;
// A find by chance may be of a kind that the model had not seen, so it gets so many rows by rank.
constexpr std::int64_t follow_up_per_find = 5;

}  // namespace

Road::Road(std::span<const double> labels, const fitting::StudyDesign& design,
           const fitting::Draws& draws, double target)
    : design_(design), target_(target) {
  std::vector<bool> ranked;
  for (const Draw& draw : fitting::in_runs(draws)) {
    if (draw.least_chance == 0 && draw.chances != Draw::Chances::in_turn) continue;
    const bool is_even = std::ranges::all_of(draw.picks, [&](const auto& pick) {
      return pick.chance == 1 || pick.chance == draw.least_chance;
    });
    const bool is_following = follow_up_ > 0;
    for (const Draw::Pick& pick : draw.picks) {
      if (!is_class(pick.verdict)) continue;
      const double chance = pick.chance;
      const int found = pick.verdict == Verdict::yes ? 1 : 0;
      if (chance == 1 || (!is_even && draw.goal == name_of(Goal::find)))
        ranked.push_back(found == 1);
      if (!is_even || (chance == 1 && !is_following)) continue;
      follow_up_ += follow_up_per_find * found - (chance == 1 ? 1 : 0);
      even_rows_ += chance < 1 ? 1 : 0;
      even_finds_ += chance < 1 ? found : 0;
    }
    follow_up_ = is_even ? std::max<std::int64_t>(0, follow_up_) : 0;
  }
  ranked_ = static_cast<double>(ranked.size());
  // The half keeps a short run without finds from passing for a yield of 0.
  recent_finds_ =
      0.5 + static_cast<double>(
                std::count(ranked.end() - std::lround(recent_share * ranked_), ranked.end(), true));

  std::vector<Unread> unread;
  Evidence evidence = evidence_of(labels, design, draws, &unread);
  is_even_ = !ranking_pays(recent_finds_, ranked_, evidence);
  rows_left_ = forecast(evidence);

  // Once the rows that came late have all been read, the draws before them count again.
  for (const auto& [row, is_late] : unread) {
    if (is_late) late_.push_back(row);
  }
  if (late_.empty()) return;
  evidence.first = 0;
  evidence.unread -= std::ssize(late_);
  const auto without = forecast(evidence);
  if (without && *without + std::ssize(late_) < rows_left_) {
    rows_left_ = *without + std::ssize(late_);
  } else {
    late_.clear();
  }
}

// A row read by rank adds 1 / unread to the share that is read in the end, and each positive that
// it spares the even draws takes off about 1 / 3K, where K missed ones would fail the target.
bool Road::ranking_pays(double recent_finds, double ranked, const Evidence& evidence) const {
  return recent_finds * static_cast<double>(evidence.unread) >
         3 * static_cast<double>(too_many_missed(evidence.known, target_)) * recent_share * ranked;
}

// Plays the road ahead, as if the yield of ranking fell with the square of the rows ranked. Then
// `beyond` / r positives lie beyond the first r rows.
std::optional<std::int64_t> Road::forecast(Evidence evidence) const {
  const auto fewest = [&] { return too_many_missed(evidence.known, target_) - evidence.unknown; };
  if (fewest() < 1) return std::nullopt;
  const std::int64_t unread = evidence.unread;
  const std::int64_t known = evidence.known;
  const double beyond = recent_finds_ * ranked_ * (1 - recent_share) / recent_share;
  double ranked = std::max(1.0, ranked_);
  double found = 0;
  bool is_even = false;
  // The first test is quick, and nearly always decides.
  while (evidence.unread >= fewest() &&
         !(evidence.rules_out(fewest(), fewest()) && reaches(evidence.lower_recall(), target_))) {
    const std::int64_t rows = 1 + std::min(unread - evidence.unread, evidence.unread) / 20;
    const auto step = static_cast<double>(rows);
    const auto open = static_cast<double>(evidence.unread);
    is_even =
        is_even || !ranking_pays(recent_finds_ * std::max(1.0, ranked_) / ranked, ranked, evidence);
    if (is_even) {
      const double pool = static_cast<double>(unread) - (ranked - ranked_) + even_rows_;
      found +=
          step * (beyond / ranked - beyond / (ranked + pool) + even_finds_) / (pool + even_rows_);
      const auto finds =
          static_cast<std::size_t>(known + std::llround(std::floor(found)) - evidence.known);
      evidence.bets.push_back(
          {target_, step / open, evidence.known, std::vector<Evidence::Bet::Find>(finds)});
    } else {
      found += beyond / ranked - beyond / (ranked + step);
      ranked += step;
    }
    evidence.known = known + std::llround(std::floor(found));
    evidence.unread -= rows;
  }
  return unread - evidence.unread;
}

Chooser Road::steer(std::vector<Candidate>& candidates, Order& order, Chooser chooser) const {
  if (is_ranking()) return chooser;
  // One row is left to chance, which keeps the counts valid.
  const std::int64_t wanted = late_.empty() ? follow_up_ : std::ssize(late_);
  if (rows_left_ > 0)
    order.count = std::min(order.count, *rows_left_ + (late_.empty() ? wanted : 1));
  auto ranking = runtime::all_rows(std::ssize(candidates));
  std::ranges::stable_sort(ranking, std::greater(), [&](std::int64_t i) {
    return std::pair(std::ranges::binary_search(late_, design_.unit_of(candidates[i].row)),
                     candidates[i].p_hidden);
  });
  const std::int64_t room = order.budget > 0 ? wanted : order.count - 1;
  ranking.resize(std::min({wanted, room, std::ssize(ranking)}));
  std::vector<double> weights(candidates.size(), 1);
  for (const auto i : ranking) weights[i] = std::numeric_limits<double>::infinity();
  for (Candidate& candidate : candidates)
    candidate = {.row = candidate.row, .cost = candidate.cost};
  return [weights](std::span<const Candidate> /*all*/, const Order& /*order*/) { return weights; };
}

}  // namespace propense::review
