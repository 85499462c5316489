// Rows of sums among the data, as a report has them. Read as cases, they would top every list.
#pragma once

#include "tables/dataset.hpp"

namespace propense::tables {

// The first row whose numbers are the sums of the rows since the last such row; or the top row, if
// they are those of all the others.
std::optional<std::int64_t> first_row_of_sums(const Dataset& data);

}  // namespace propense::tables
