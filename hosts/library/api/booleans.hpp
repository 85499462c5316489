// In a program's memory True and 1 are one value, as are False and 0: a cast, a join or a missing
// cell turns one into the other.
#pragma once

#include "api/memory_input.hpp"

namespace propense::detail {

// The table, with each of these spelt as its column had it in training.
TableState with_booleans_as_fitted(TableState table,
                                   const std::vector<tables::Encoder::Source>& sources);

}  // namespace propense::detail
