// Draws of one row at a time, against the truth that a simulation knows.
#include <cmath>
#include <numeric>

#include "fitting/pooling.hpp"
#include "review/deck.hpp"
#include "review/road.hpp"
#include "support/catch.hpp"

using namespace propense;
using fitting::Draw;
using fitting::Verdict;

namespace {

// The first rows are positive, and none is labeled.
struct Turns {
  Turns(std::int64_t rows, std::int64_t own_positives, std::uint64_t seed)
      : positives(own_positives), random(seed), owed(random.uniform()) {
    data.rows = rows;
    data.facts.label.resize(rows);
    // Rank and weight both put the positives last.
    for (std::int64_t row = rows - 1; row >= 0; --row)
      deck.cards.push_back({row, 0, row < positives ? 1.0 : 3.0});
  }

  void start_round() {
    draws.push_back({Draw::Chances::in_turn, true, {}, standing(), 0, "find", 0, 0.8});
  }
  std::shared_ptr<const std::vector<fitting::Standing>> standing() const {
    if (!draws.empty()) return draws[0].standing;
    return std::make_shared<std::vector<fitting::Standing>>(data.rows,
                                                            fitting::Standing::unlabeled);
  }
  // Each find changes the chances of the later turns.
  void take_turn() {
    const auto [card, chance, least] = deck.deal(owed, random).value_or(review::Deck::Dealt());
    const bool is_positive = card.place < positives;
    draws.back().picks.push_back({.row = card.place,
                                  .chance = chance,
                                  .verdict = is_positive ? Verdict::yes : Verdict::no,
                                  .least_chance = least});
    for (auto& other : deck.cards) other.weight *= is_positive && other.place % 2 == 0 ? 1.2 : 1;
  }
  fitting::StudyDesign design() const { return {data.facts, {}}; }

  std::int64_t positives;
  Random random;
  double owed;
  tables::Dataset data;
  review::Deck deck;
  fitting::Draws draws;
};

}  // namespace

TEST_CASE("draws in turn count without bias, and know their variance") {
  constexpr int runs = 4000;
  const double share = GENERATE(1.0, 0.5);
  double sum = 0;
  double squares = 0;
  double stated = 0;
  for (int run = 0; run < runs; ++run) {
    Turns turns(120, 30, run);
    turns.deck.chance_share = share;
    for (int turn = 0; turn < 36; ++turn) {
      if (turn % 24 == 0) turns.start_round();
      turns.take_turn();
    }
    Notices notices;
    const auto pooled = pool_draws(turns.data, turns.design(), turns.draws, {}, notices);
    // With the model p = 0.1 for every row.
    double count = 0;
    for (std::int64_t row = 0; row < turns.data.rows; ++row) {
      const auto& own = pooled.rows[row];
      const double y = !own.is_picked ? 0.1 : own.verdict == Verdict::yes ? 1 : 0;
      count += y + own.reach * (y - 0.1);
      stated += own.spread * (y - 0.1) * (y - 0.1) / runs;
    }
    sum += count;
    squares += (count - 30) * (count - 30);
  }
  const double variance = squares / runs;
  CHECK(std::abs(sum / runs - 30) < 3 * std::sqrt(variance / runs));
  CHECK(stated > 0.95 * variance);
  CHECK(stated < 1.3 * variance);
}

TEST_CASE("even turns bound the recall as the hypergeometric law does") {
  // With no find in n of N rows, one positive is ruled out once (N - n) / N is about a twentieth.
  Turns turns(200, 0, 1);
  turns.data.facts.label[0] = 1;
  turns.deck.cards.pop_back();
  auto standing = *turns.standing();
  standing[0] = fitting::Standing::labeled;
  turns.start_round();
  turns.draws[0].standing = std::make_shared<std::vector<fitting::Standing>>(standing);
  int read = 0;
  for (;
       review::evidence_of(turns.data.facts.label, turns.design(), turns.draws).lower_recall() < 1;
       ++read)
    turns.take_turn();
  CHECK(read == 190);
}

TEST_CASE("the bound on recall holds at every turn, though rank is wrong") {
  constexpr int runs = 300;
  int failures = 0;
  int stops = 0;
  for (int run = 0; run < runs; ++run) {
    Turns turns(100, 20, run);
    turns.deck.chance_share = 0.7;
    turns.start_round();
    for (int turn = 0; turn < 99; ++turn) {
      turns.take_turn();
      const auto evidence =
          review::evidence_of(turns.data.facts.label, turns.design(), turns.draws);
      if (evidence.known == 20 ||
          evidence.lower_recall() <= static_cast<double>(evidence.known) / 20 + 1e-9) {
        stops += turn == 98 && evidence.lower_recall() > 0.8 ? 1 : 0;
        continue;
      }
      ++failures;
      break;
    }
  }
  CHECK(failures <= runs / 20);
  CHECK(stops > runs / 2);
}

TEST_CASE("the road hears of turns of rank before any turn of chance") {
  // Ranking finds nothing in 60 rows, so it no longer pays.
  Turns turns(200, 0, 1);
  turns.deck.chance_share = turns.owed = 0;
  turns.start_round();
  for (int turn = 0; turn < 60; ++turn) turns.take_turn();
  std::vector<review::Candidate> open(140);
  review::Order order{review::Goal::find, 10};
  const auto design = turns.design();
  CHECK(review::Road(turns.data.facts.label, design, turns.draws, 0.8).steer(open, order, nullptr));
}
