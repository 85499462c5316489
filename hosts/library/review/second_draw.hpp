// Which of the answered rows to look at again.
#pragma once

#include "fitting/fit.hpp"
#include "ledger/roll.hpp"

namespace propense::review {

// Adds a round to the ledger, unless no answer is left to look at again.
void draw_second_look(const fitting::Fit& fit, ledger::Ledger& ledger, ledger::Roll& roll,
                      std::span<const ledger::Placed> draws, std::int64_t rows, std::uint64_t seed,
                      Notices& notices);

}  // namespace propense::review
