#pragma once

#include <span>

#include "runtime/matrix.hpp"

namespace propense::statistics {

// The number of slopes on these ascending columns that can be told apart from each other and from
// an intercept.
int rank_of(const runtime::Matrix& x, std::span<const std::int64_t> columns);

}  // namespace propense::statistics
