// Numbers, such as -9999, that stand for a missing value.
#pragma once

#include <span>
#include <vector>

namespace propense::tables {

// The lowest and the highest value, each if it is repeated and lies far from all the others.
std::vector<double> suspected_codes(std::span<const double> values);

// Those that leave no doubt: they lie far from the others, and are written like codes.
std::vector<double> codes_for_no_data(std::span<const double> numbers);

}  // namespace propense::tables
