#include "review/recall.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace propense::review {
namespace {

using fitting::Draw;
using fitting::is_class;
using fitting::Verdict;

constexpr double risk = 0.05;
constexpr double usual_target = 0.95;
// So that 38 of 40 reach 0.95.
constexpr double rounding = 1e-9;

// The wealth is split among three ways to choose D. The first is the best for the target. The
// second agrees with it near the stop, and gives a useful bound long before. The third never stakes
// all, so that something is left if the target is raised.
constexpr std::array<double, 3> shares{0.79, 0.2, 0.01};
std::array<double, 3> named(double target, std::int64_t positives, std::int64_t left) {
  // If K missed ones would fail the target, naming K is best when none is in fact left. The larger
  // K is, the surer it is that some are.
  const double too_many = std::floor((1 - target) * static_cast<double>(positives) + rounding) + 1;
  const auto all = static_cast<double>(left);
  const double best = std::min({all, too_many, std::ceil(1 + 0.6 * too_many)});
  const double half = std::floor(all / 2);
  return {best, std::max(best, half), half};
}

// 0 if every number from `fewest` to `most` is ruled out.
std::int64_t most_possible(const Evidence& evidence, std::int64_t fewest, std::int64_t most) {
  if (fewest > most || evidence.rules_out(fewest, most)) return 0;
  if (fewest == most) return most;
  const std::int64_t middle = (fewest + most) / 2;
  const std::int64_t above = most_possible(evidence, middle + 1, most);
  return above > 0 ? above : most_possible(evidence, fewest, middle);
}

}  // namespace

// Each gain is taken at the least D in the range and each loss at the largest, so this wealth is
// below that of every number in it, whatever the unknown cases are.
bool Evidence::rules_out(std::int64_t fewest, std::int64_t most) const {
  const std::int64_t low = known + fewest;
  const std::int64_t high = known + most + unknown + gone;
  std::array<double, shares.size()> growth{};  // logarithms
  for (const Bet& bet : std::span(bets).subspan(first)) {
    const double target = bet.target > 0 ? bet.target : usual_target;
    const auto least = named(target, low, low - bet.beyond);
    const auto largest = named(target, high, high - bet.beyond);
    double wealth = 0;
    for (std::size_t way = 0; way < shares.size(); ++way) {
      growth[way] -= least[way] * std::log1p(-bet.chance);
      auto left = static_cast<double>(low - bet.beyond);
      for (const auto& [part, is_sure] : bet.finds)
        growth[way] +=
            std::log1p(-part * std::min(1.0, largest[way] / (is_sure ? left-- : left + 1)));
      wealth += shares[way] * std::exp(growth[way]);
    }
    if (wealth >= 1 / risk) return true;
  }
  return false;
}

double Evidence::lower_recall() const {
  const std::int64_t positives = known + unknown + most_possible(*this, 1, unread);
  return positives == 0 ? 1 : static_cast<double>(known) / static_cast<double>(positives);
}

Evidence evidence_of(std::span<const double> labels, const fitting::StudyDesign& design,
                     const fitting::Draws& as_made, std::vector<Unread>* unread) {
  const fitting::Draws draws = fitting::in_runs(as_made);
  struct Case {
    Verdict verdict = Verdict::blank;
    std::size_t drawn_in = SIZE_MAX;
    bool is_worked = false;
  };
  std::vector<Case> cases(labels.size());
  std::vector<std::size_t> betting;
  for (std::size_t r = 0; r < draws.size(); ++r) {
    const std::size_t worked = draws[r].worked();
    if (draws[r].least_chance > 0 && worked > 0) betting.push_back(r);
    for (std::size_t k = 0; k < draws[r].picks.size(); ++k) {
      const Draw::Pick& pick = draws[r].picks[k];
      if (pick.row == Draw::gone) continue;
      Case& own = cases[design.unit_of(pick.row)];
      if (is_class(pick.verdict)) own.verdict = pick.verdict;
      if (r < own.drawn_in) own = {own.verdict, r, k < worked};
    }
  }
  Evidence evidence;
  evidence.answered = std::ranges::count_if(cases, fitting::is_class, &Case::verdict);
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    if (labels[row] == 1) cases[design.unit_of(row)].verdict = Verdict::yes;
  }

  std::vector<std::int64_t> positives;
  // Draws from one state of the table share their standings, so each state is asked once.
  std::vector<std::size_t> last_of_state;
  for (std::size_t b = 0; b < betting.size(); ++b) {
    if (b + 1 == betting.size() || draws[betting[b]].standing != draws[betting[b + 1]].standing)
      last_of_state.push_back(b);
  }
  for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
    const auto& [verdict, drawn_in, is_worked] = cases[row];
    if (design.unit_of(row) != row || design.counts()[row] == 0 || verdict == Verdict::no) continue;
    if (verdict == Verdict::yes) {
      positives.push_back(row);
    } else if (!betting.empty() && drawn_in < betting.back() + (is_worked ? 1 : 0)) {
      ++evidence.unknown;
    } else {
      ++evidence.unread;
      std::size_t first = 0;
      for (const auto b : last_of_state) first = draws[betting[b]].reaches(row) ? first : b + 1;
      evidence.first = std::max(evidence.first, first);
      if (unread != nullptr) unread->push_back({row, first > 0});
    }
  }
  evidence.known = std::ssize(positives);

  for (const auto r : betting) {
    const Draw& draw = draws[r];
    const auto worked = std::span(draw.picks).first(draw.worked());
    const double share =
        static_cast<double>(worked.size()) / static_cast<double>(draw.picks.size());
    Evidence::Bet bet{draw.recall, draw.least_chance * share, evidence.known};
    for (const auto row : positives) {
      const bool is_missed = cases[row].drawn_in >= r + (cases[row].is_worked ? 1 : 0);
      bet.beyond -= is_missed && draw.reaches(row) ? 1 : 0;
    }
    for (const Draw::Pick& pick : worked) {
      const bool is_gone = pick.row == Draw::gone;
      const Verdict verdict = is_gone ? pick.verdict : cases[design.unit_of(pick.row)].verdict;
      if (verdict == Verdict::no) continue;
      bet.finds.push_back({draw.least_chance / pick.chance, !is_gone && verdict == Verdict::yes});
      bet.beyond -= bet.finds.back().is_sure ? 1 : 0;
      evidence.gone += is_gone ? 1 : 0;
    }
    evidence.bets.push_back(std::move(bet));
  }
  return evidence;
}

std::int64_t too_many_missed(std::int64_t known, double target) {
  return std::llround(std::floor(static_cast<double>(known) * (1 - target) / target + rounding)) +
         1;
}

bool reaches(double recall, double target) { return recall >= target - 1e-12; }

}  // namespace propense::review
