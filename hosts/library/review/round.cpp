#include "review/round.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "inference/hidden_list.hpp"
#include "propense/errors.hpp"
#include "review/chooser.hpp"
#include "review/road.hpp"
#include "runtime/call.hpp"

namespace propense::review {
namespace {

using fitting::Draw;

// The candidates of one round, and the chooser that weighs them.
class Offer {
 public:
  // Keeps the pool. The road to a recall may shorten the order.
  Offer(const Pool& pool, std::vector<Candidate> candidates, Order& order, std::int64_t rows,
        double recall, Notices* notices)
      : open(std::move(candidates)), data_(pool.fit.data) {
    const fitting::Fit& fit = pool.fit;
    if (data_.sampling && order.goal == Goal::find) add_leaders(pool, rows);
    chooser = chooser_of(fit, notices, leaders_);
    for (const Candidate& own : open) yields.push_back(own.p_hidden * own.value / own.cost);
    if (recall == 0 || order.goal != Goal::find) return;
    const Road road(data_.facts.label, fit.design, fit.draws, recall);
    chooser = road.steer(open, order, chooser);
    is_even = !road.is_ranking();
  }

  std::string name_of(std::int64_t row) const {
    return row < data_.rows ? data_.id(row) : leaders_[row - data_.rows].id;
  }
  std::int64_t place_of(std::int64_t row) const {
    return row < data_.rows ? ledger::place_of(data_, row) : leaders_[row - data_.rows].place;
  }
  // A row of a sample had to get into that first, as one of so many.
  double one_of(std::int64_t row) const {
    return row < data_.rows && data_.sampling ? data_.sampling->counts[row] : 1;
  }

  std::vector<Candidate> open;
  std::vector<double> yields;
  Chooser chooser;
  bool is_even = false;  // but for a few rows that are owed to rank

 private:
  // A sample lacks most of a large table's likeliest rows, so those are sought in all of it. They
  // follow the sample's rows, as rows that stand only for themselves.
  void add_leaders(const Pool& pool, std::int64_t rows) {
    const ledger::RowIndex& index = pool.roll.current(pool.ledger, data_).index;
    std::set<ledger::RowKey> taken;
    for (const auto place : pool.roll.picked_places(pool.ledger)) taken.insert(index.key_at(place));
    leaders_ = inference::likeliest_in_whole_table(pool.fit, rows + std::ssize(taken));
    std::erase_if(leaders_,
                  [&](const auto& row) { return !taken.insert(index.key_at(row.place)).second; });
    std::erase_if(open, [&](const Candidate& candidate) {
      return taken.contains(index.key_at(place_of(candidate.row)));
    });
    for (Candidate& candidate : open) candidate.p_hidden = pool.fit.scores.p_hidden[candidate.row];
    for (std::int64_t k = 0; k < std::ssize(leaders_); ++k)
      open.push_back({.row = data_.rows + k,
                      .p_hidden = leaders_[k].p_hidden,
                      .value = leaders_[k].value,
                      .cost = leaders_[k].cost});
  }

  const tables::Dataset& data_;
  std::vector<inference::HiddenList::Row> leaders_;
};

// Rows that are new to a sheet are favoured by all of it. So on the screen they stay new, and the
// holes undecided, until a round's worth of picks has been dealt.
void favour_as_a_sheet_would(const Pool& pool, std::vector<Candidate>& open, Order& order) {
  const Draw* last = nullptr;
  std::int64_t dealt = 0;
  for (auto r = std::ssize(pool.fit.draws) - 1; r >= 0; --r) {
    const Draw* draw = &pool.fit.draws[r];
    dealt += draw->chances == Draw::Chances::in_turn ? std::ssize(draw->picks) : 0;
    if (draw->chances == Draw::Chances::none || draw->worked() == 0 ||
        (draw->chances == Draw::Chances::in_turn && dealt < Deck::round_size))
      continue;
    if (last == nullptr) last = draw;
    for (const auto& pick : draw->picks) order.earlier_checks += pick.chance < 1 ? 1 : 0;
  }
  order.new_checks = last == nullptr ? checks_to_decide(pool.holes) : 0;
  const auto is_in_hole = inference::rows_in(pool.holes, pool.fit.data.features);
  for (Candidate& own : open)
    own.is_new = last != nullptr ? !last->reaches(own.row) : is_in_hole[own.row];
}

}  // namespace

double checked_recall(double recall) {
  if (recall >= 0 && recall <= 1) return recall;
  throw InputError(fmt::format("{}: expected a share from 0 to 1, such as 0.95, not {}",
                               runtime::setting("recall"), recall));
}

Aim aim_in(const ledger::Ledger& ledger) {
  Aim aim;
  for (const ledger::Entry& draw : ledger.draws()) {
    if (draw.origin == ledger::Origin::review && draw.goal != ledger::second_look)
      aim = {goal_named(draw.goal), draw.recall};
  }
  return aim;
}

void draw_round(const Pool& pool, Order order, double recall, std::uint64_t seed,
                Notices& notices) {
  const fitting::Fit& fit = pool.fit;
  auto open = candidates_of(fit, pool.holes, order.goal);
  if (open.empty()) return notices.push_back({"no_rows_left", {}});
  order.earlier_checks = remainder_of(fit).effective_checks;
  order.new_checks = fit.rests_on_checks() ? 0 : checks_to_decide(pool.holes);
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
  const Offer offer(pool, std::move(open), order, rows, recall, &notices);
  if (order.budget <= 0 && order.count < std::min(rows, std::ssize(offer.open)))
    notices.push_back({"few_rows_needed", {{"rows", order.count}}});

  ledger::Entry round{
      .round = pool.ledger.next_round(), .goal = name_of(order.goal), .recall = recall};
  std::vector<std::int64_t> places;
  for (const auto& [row, chance] :
       draw(offer.open, order, offer.chooser, derive_seed(seed, "round", round.round - 1),
            fit.data.sampling ? nullptr : &round.least_chance)) {
    round.picks.push_back({0, offer.name_of(row), chance / offer.one_of(row)});
    places.push_back(offer.place_of(row));
  }
  if (places.empty()) return notices.push_back({"budget_too_small", {}});
  pool.roll.add_draw(pool.ledger, fit.data, std::move(round), places);
}

Deck deck_of(const Pool& pool, Aim aim) {
  auto open = candidates_of(pool.fit, pool.holes, aim.goal);
  if (open.empty()) return {};
  // A round that took all the rows would leave nothing to chance.
  Order order{aim.goal, std::min(Deck::round_size, (std::ssize(open) + 1) / 2)};
  favour_as_a_sheet_would(pool, open, order);
  const Offer offer(pool, std::move(open), order, 10 * Deck::round_size, aim.recall, nullptr);
  const std::vector<double> chance = chances(offer.open, order, offer.chooser);

  auto ranking = runtime::all_rows(std::ssize(chance));
  std::ranges::stable_sort(ranking, std::greater(),
                           [&](auto i) { return std::pair(chance[i] >= 1, offer.yields[i]); });
  const auto certain = std::ranges::count_if(chance, [](double own) { return own >= 1; });
  // Until its turn comes, chance must be able to reach a certain row too.
  double heaviest = certain < std::ssize(chance) ? 0 : 1;
  for (const double own : chance) heaviest = own < 1 ? std::max(heaviest, own) : heaviest;

  const tables::Dataset& data = pool.fit.data;
  const ledger::RowIndex& index = pool.roll.current(pool.ledger, data).index;
  Deck deck{.chance_share = 1 - static_cast<double>(certain) / static_cast<double>(order.count),
            .is_of_sample = data.sampling.has_value()};
  // A positive that chance meets sets the bound back, so rank must get there first.
  if (offer.is_even) std::tie(deck.first_by_rank, deck.chance_share) = std::pair(certain, 1);
  deck.cards.reserve(ranking.size());
  for (const auto i : ranking) {
    const std::int64_t row = offer.open[i].row;
    const std::int64_t place = offer.place_of(row);
    deck.cards.push_back(
        {place, index.key_at(place), std::min(chance[i], heaviest), offer.one_of(row)});
  }
  return deck;
}

}  // namespace propense::review
