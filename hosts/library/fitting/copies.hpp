// Rows with the same features.
#pragma once

#include "tables/dataset.hpp"

namespace propense::fitting {

// Depends on the values of the row, to single precision.
std::uint64_t pattern_of(const runtime::Matrix& x, std::int64_t row);

// RowFacts::copy_of, or nothing if rows with the same features are only coincidences, as their
// labels then show by disagreeing.
std::vector<double> find_copies(const runtime::Matrix& x, const tables::RowFacts& facts);

// A list of positives that was stacked on a table which holds them already makes a case-control
// study, and this says so in `spec`. Throws InputError if only some of them have such a twin.
Notices find_stacked_twins(const runtime::Matrix& x, const tables::Dataset& data,
                           tables::DataSpec& spec);

}  // namespace propense::fitting
