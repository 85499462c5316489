#include "fitting/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "statistics/metrics.hpp"
#include "statistics/odds.hpp"

namespace propense::fitting {
namespace {

// Fewer rows than this cannot be told from a few that someone came across.
constexpr std::size_t smallest_simple_sample = 10;

// Whether the picks could be a simple random sample: by their number, their answers, and how many
// standard errors their mean score lies from that of all the rows that were left to pick.
bool looks_random(const Draw& draw, const std::vector<Pooled::Row>& rows, const Prediction& scores,
                  const StudyDesign& design) {
  const auto log_odds = [&](std::int64_t row) {
    const double e = scores.propensity.empty() ? 1 : scores.propensity[row];
    return statistics::log_odds(scores.p_positive[row] * e);
  };
  std::vector<double> all;
  std::vector<double> picked;
  std::set<std::int64_t> cases;
  for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
    if (draw.reaches(row) && !rows[row].is_picked) all.push_back(log_odds(row));
  }
  for (const auto& pick : draw.picks) {
    if (pick.row == Draw::gone) continue;
    picked.push_back(log_odds(pick.row));
    cases.insert(design.case_of(pick.row));
  }
  if (picked.size() >= all.size()) return true;
  if (picked.size() < smallest_simple_sample ||
      std::ranges::count(draw.picks, Verdict::no, &Draw::Pick::verdict) == 0)
    return false;
  const double centre = statistics::mean(all);
  const double variance = statistics::mean(statistics::product(all, all)) - centre * centre;
  const double unseen = 1 - static_cast<double>(picked.size()) / static_cast<double>(all.size());
  return std::abs(statistics::mean(picked) - centre) <
         3.5 * std::sqrt(std::max(0.0, variance) * unseen / static_cast<double>(cases.size()) +
                         1e-12);
}

// Sorts rows into kinds that no draw tells apart by `view` of their standing. Returns each row's
// kind, and fills in one row of each.
template <class View>
std::vector<std::size_t> kinds_of(const Draws& draws, std::int64_t rows,
                                  std::vector<std::int64_t>& examples, const View& view) {
  std::vector<std::size_t> kind(rows);
  examples = {0};
  for (std::size_t r = 0; r < draws.size(); ++r) {
    if (r > 0 && draws[r].standing == draws[r - 1].standing) continue;
    std::vector<std::int64_t> split(3 * examples.size(), -1);
    examples.clear();
    for (std::int64_t row = 0; row < rows; ++row) {
      auto& next = split[3 * kind[row] + view((*draws[r].standing)[row])];
      if (next < 0) {
        next = std::ssize(examples);
        examples.push_back(row);
      }
      kind[row] = next;
    }
  }
  return kind;
}

class Pooling {
 public:
  Pooling(const tables::Dataset& data, const StudyDesign& design, Draws draws)
      : data_(data), design_(design), draws_(std::move(draws)), pooled_{Rows(data.rows)} {
    cohort_ = kinds_of(draws_, data.rows, cohorts_,
                       [](Standing standing) { return standing == Standing::absent ? 0 : 1; });
    history_ = kinds_of(draws_, data.rows, histories_,
                        [](Standing standing) { return static_cast<int>(standing); });
    unpicked_.resize(histories_.size());
    for (std::int64_t row = 0; row < data.rows; ++row) {
      if (design.unit_of(row) == row) unpicked_[history_[row]] += stands_for(row);
    }
  }

  Pooled run(const Prediction& scores, Notices& notices) && {
    for (Draw& draw : draws_) {
      const double worked_share = take_verdicts(draw);
      if (draw.chances == Draw::Chances::equal && !draw.picks.empty() &&
          !looks_random(draw, pooled_.rows, scores, design_)) {
        draw.chances = Draw::Chances::none;
        notices.push_back({"no_random_sample", {}});
      }
      weigh(draw, worked_share);
    }
    share_out();
    if (overruled_ > 0) notices.push_back({"label_overrules", {{"rows", overruled_}}});
    return std::move(pooled_);
  }

 private:
  using Rows = std::vector<Pooled::Row>;
  // What a pick adds to its draw's own count, as in Pooled::Row.
  struct Stake {
    double others = -1, spread = 0;
  };
  struct Weighed {
    std::vector<double> open;     // that it could reach, by cohort
    std::vector<double> part;     // by cohort
    std::vector<Stake> stakes{};  // by pick
    double kept_of_gone = 0;
  };

  double stands_for(std::int64_t row) const {
    return data_.sampling ? data_.sampling->counts[row] : 1;
  }

  // Leaves one pick for each unit that was unlabeled when it was drawn, and returns a pick's chance
  // of having been worked on. Those that were not get the chance 0.
  double take_verdicts(Draw& draw) {
    const std::size_t worked = draw.worked();
    std::vector<Draw::Pick> kept;
    std::set<std::int64_t> units;
    for (std::size_t k = 0; k < draw.picks.size(); ++k) {
      Draw::Pick pick = draw.picks[k];
      if (k >= worked) pick.chance = 0;
      if (k < worked && pick.verdict == Verdict::blank) pick.verdict = Verdict::unsure;
      if (pick.row != Draw::gone) {
        overruled_ += pick.verdict == Verdict::no && data_.facts.label[pick.row] == 1 ? 1 : 0;
        if (!draw.reaches(pick.row)) continue;
        pick.row = design_.unit_of(pick.row);
        Verdict& verdict = pooled_.rows[pick.row].verdict;
        if (!is_class(verdict) || is_class(pick.verdict)) verdict = pick.verdict;
        if (pooled_.rows[pick.row].is_picked || !units.insert(pick.row).second) continue;
      }
      kept.push_back(pick);
    }
    const auto drawn = static_cast<double>(std::exchange(draw.picks, std::move(kept)).size());
    return draw.chances == Draw::Chances::in_turn ? 1 : static_cast<double>(worked) / drawn;
  }

  // Gives the draw its parts, not yet scaled to a sum of 1, and its picks their final chances.
  void weigh(Draw& draw, double worked_share) {
    Weighed& own = weighed_.emplace_back(
        Weighed{std::vector<double>(cohorts_.size()), std::vector<double>(cohorts_.size())});
    for (std::size_t h = 0; h < histories_.size(); ++h) {
      if (draw.reaches(histories_[h])) own.open[cohort_[histories_[h]]] += unpicked_[h];
    }
    // Rows taken for their rank say nothing of the others, unless every row was taken.
    const bool took_all = draw.chances != Draw::Chances::in_turn &&
                          std::ranges::all_of(draw.picks, [](const auto& pick) {
                            return pick.chance == 0 || pick.chance == 1;
                          });
    double by_chance = 0;
    double gone = 0;
    for (const auto& pick : draw.picks) {
      if (pick.row != Draw::gone) {
        pooled_.rows[pick.row].is_picked = true;
        unpicked_[history_[pick.row]] -= stands_for(pick.row);
      }
      if (draw.chances == Draw::Chances::none || pick.chance == 0) continue;
      if (pick.chance == 1 && !took_all) continue;
      ++by_chance;
      ++(pick.row == Draw::gone ? gone : own.part[cohort_[pick.row]]);
    }
    const double open = statistics::sum(own.open);
    const bool is_equal = draw.chances == Draw::Chances::equal;
    for (auto& pick : draw.picks) {
      pick.chance *= worked_share;
      if (!is_equal) continue;
      pick.chance = pick.row == Draw::gone
                        ? by_chance / (open + draw.rows_gone)
                        : own.part[cohort_[pick.row]] / own.open[cohort_[pick.row]];
    }
    own.stakes = stakes_of(draw, by_chance);
    own.kept_of_gone = kept_of_gone(draw, own.stakes);
    // With stated chances it speaks even for a cohort so small that none of it was picked.
    const double to_all = own.kept_of_gone * gone + (is_equal ? 0 : 0.01 * by_chance);
    for (std::size_t c = 0; c < cohorts_.size() && open > 0; ++c)
      own.part[c] += to_all * own.open[c] / open;
  }

  // A draw in turn is the mean of its n draws of one row. A pick gains 1 / chance in its own, and
  // is owed to that one and to each before it.
  static std::vector<Stake> stakes_of(const Draw& draw, double by_chance) {
    std::vector<Stake> stakes(draw.picks.size());
    const double n = std::max(1.0, by_chance);
    double turns = 0;
    for (std::size_t k = 0; k < stakes.size(); ++k) {
      if (draw.picks[k].chance == 0) continue;
      const double rows = 1 / draw.picks[k].chance;
      if (draw.chances != Draw::Chances::in_turn) {
        stakes[k] = {rows - 1, rows * (rows - 1)};
        continue;
      }
      turns += rows > 1 ? 1 : 0;
      stakes[k] = {((rows > 1 ? rows : 0) - turns) / n, rows * (rows - 1) / (n * n)};
    }
    return stakes;
  }

  // Picks that left with the rows which they stand for are simply out of the count. If far fewer of
  // those rows left, the picks were removed for their answers, and this share of them must stay.
  static double kept_of_gone(const Draw& draw, std::span<const Stake> stakes) {
    std::vector<double> reach;
    for (std::size_t k = 0; k < stakes.size(); ++k) {
      if (draw.picks[k].row == Draw::gone && draw.picks[k].chance > 0)
        reach.push_back(std::max(0.0, stakes[k].others));
    }
    const double stood_for = statistics::sum(reach);
    const double left = std::max(0.0, draw.rows_gone - static_cast<double>(reach.size()));
    if (stood_for == 0) return 0;
    return stood_for - left > 3 * std::sqrt(left * statistics::mean(reach, reach))
               ? 1 - left / stood_for
               : 0;
  }

  void share_out() {
    std::vector<double> whole(cohorts_.size());
    for (const Weighed& own : weighed_)
      std::ranges::transform(whole, own.part, whole.begin(), std::plus());
    // By history: the parts of the draws so far that could reach such a row.
    std::vector<double> owed(histories_.size());
    for (std::size_t r = 0; r < draws_.size(); ++r) {
      auto& [open, part, stakes, kept] = weighed_[r];
      for (std::size_t c = 0; c < part.size(); ++c) part[c] = part[c] > 0 ? part[c] / whole[c] : 0;
      const double of_gone = kept > 0 ? kept * statistics::mean(part, open) : 0;
      for (std::size_t k = 0; k < stakes.size(); ++k) {
        const Draw::Pick& pick = draws_[r].picks[k];
        const bool is_gone = pick.row == Draw::gone;
        const double own = is_gone ? of_gone : part[cohort_[pick.row]];
        if (is_gone && (pick.chance == 0 || own == 0)) continue;
        Pooled::Row& to = is_gone ? pooled_.gone.emplace_back(Pooled::Row{.verdict = pick.verdict})
                                  : pooled_.rows[pick.row];
        to.reach = own * stakes[k].others - (is_gone ? 0 : owed[history_[pick.row]]);
        to.spread = own * own * stakes[k].spread;
      }
      for (std::size_t h = 0; h < histories_.size(); ++h) {
        if (draws_[r].reaches(histories_[h])) owed[h] += part[cohort_[histories_[h]]];
      }
    }
    // A unit's first row comes before its others.
    for (std::int64_t row = 0; row < data_.rows; ++row) {
      Pooled::Row& own = pooled_.rows[row];
      if (!own.is_picked) own.reach = -owed[history_[row]];
      own.is_reached = whole[cohort_[row]] > 0;
      if (design_.unit_of(row) != row) own = pooled_.rows[design_.unit_of(row)];
      own.units = design_.unit_of(row) == row ? static_cast<float>(stands_for(row)) : 0;
    }
  }

  const tables::Dataset& data_;
  const StudyDesign& design_;
  Draws draws_;
  Pooled pooled_;
  // Rows with one history had the same standing at every draw. Each kind is listed by one row.
  std::vector<std::int64_t> cohorts_, histories_;
  std::vector<std::size_t> cohort_, history_;
  std::vector<double> unpicked_;  // units, by history
  std::vector<Weighed> weighed_;
  std::int64_t overruled_ = 0;
};

}  // namespace

Pooled pool_draws(const tables::Dataset& data, const StudyDesign& design, Draws draws,
                  const Prediction& scores, Notices& notices) {
  // A case that one answer settles could be reached through any of its rows.
  std::map<decltype(Draw::standing), decltype(Draw::standing)> by_unit;
  for (std::size_t r = 0; r < draws.size() && design.cases_share_a_class(); ++r) {
    auto& joined = by_unit[draws[r].standing];
    if (!joined) {
      std::vector<Standing> standing = *draws[r].standing;
      for (std::int64_t row = 0; row < data.rows; ++row)
        standing[design.unit_of(row)] = std::max(standing[design.unit_of(row)], standing[row]);
      for (std::int64_t row = 0; row < data.rows; ++row)
        standing[row] = standing[design.unit_of(row)];
      joined = std::make_shared<std::vector<Standing>>(std::move(standing));
    }
    draws[r].standing = joined;
  }
  return Pooling(data, design, std::move(draws)).run(scores, notices);
}

}  // namespace propense::fitting
