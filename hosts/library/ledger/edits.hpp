// Cells that someone changed because their row was checked. The table alone cannot show it when a
// few rows move to a common level, so a snapshot keeps a short checksum of every cell.
#pragma once

#include <set>

#include "ledger/roll.hpp"

namespace propense::ledger {

// `data` is a whole table, and `index` has its keys.
std::uint64_t digest_of_cells(const RowIndex& index, const tables::Dataset& data);
void remember_cells(Ledger& ledger, std::int64_t snapshot, const RowIndex& index,
                    const tables::Dataset& data);

// The features in which the rows with one answer have moved to one value since they were drawn, far
// more often than other rows have changed at all. `indexes` has one for each draw's snapshot.
std::set<std::string> edited_after_checks(const Ledger& ledger, std::span<const Placed> placed,
                                          const std::map<std::int64_t, const RowIndex*>& indexes,
                                          const tables::Dataset& data);

}  // namespace propense::ledger
