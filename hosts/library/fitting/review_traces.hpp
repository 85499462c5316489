// Columns in which someone has recorded the review: that a row was checked, when, or with what
// result. Beside one, the drawn rows look unlike the rows that they stand for, and the count fails.
#pragma once

#include <set>

#include "fitting/draws.hpp"
#include "tables/data_spec.hpp"

namespace propense::fitting {

// Takes these columns from the features, each with a notice, unless the user asked for them.
void leave_out_as_traces(tables::Dataset& data, const tables::DataSpec& spec,
                         const std::set<std::string>& names);

// Does so with those that the table itself gives away.
void leave_out_review_traces(tables::Dataset& data, const tables::DataSpec& spec,
                             const Draws& draws);

}  // namespace propense::fitting
