// From the rounds so far to the next: how the review stands, and which rows to check now.
#pragma once

#include "inference/summary.hpp"
#include "notices/notice.hpp"
#include "review/round.hpp"

namespace propense::review {

// The fit has taken in the rounds' answers. `rows` is the size of a further round, or 0 for that of
// the last.
inference::Progress progress_of(const inference::Summary& summary, std::span<const Round> rounds,
                                std::int64_t rows);

// Throws InputError if no row is left to check.
Round next_round(const fitting::Fit& fit, std::span<const Round> rounds, Goal goal,
                 std::int64_t rows, std::uint64_t seed, Notices& warnings);

}  // namespace propense::review
