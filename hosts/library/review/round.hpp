// From the draws so far to the next: a round for a sheet, or a deck to deal from.
#pragma once

#include "ledger/roll.hpp"
#include "review/candidates.hpp"
#include "review/deck.hpp"

namespace propense::review {

struct Aim {
  Goal goal = Goal::estimate;
  double recall = 0;  // or 0 for none. With one, the goal `find` takes the road to it.
  bool operator==(const Aim&) const = default;
};
// Returns it, or throws InputError if it is no share.
double checked_recall(double recall);
// That of the ledger's last round.
Aim aim_in(const ledger::Ledger& ledger);

// What each round is drawn from. The fit has taken in the ledger's draws.
struct Pool {
  const fitting::Fit& fit;
  Holes holes;
  ledger::Ledger& ledger;
  ledger::Roll& roll;
  runtime::ThreadPool& threads;
};

// Adds a round to the ledger, unless no row is left to check.
void draw_round(const Pool& pool, Order order, double recall, std::uint64_t seed, Notices& notices);

// With the chances of a round that had Deck::round_size rows.
Deck deck_of(const Pool& pool, Aim aim);

}  // namespace propense::review
