// Which columns are fit to be features, and which of their numbers are no data.
#pragma once

#include "tables/assignment.hpp"

namespace propense::tables {

// Makes the codes of `column.no_data` missing, with a notice for each that occurs.
Notices blank_codes(Column& column);

// Does that for the column's own codes, and sets `why_left_out` if a fit should not learn from it.
void screen(Column& column, const Assignment::Feature& feature, const Layout& layout,
            const DataSpec& spec, Notices& warnings);

// One notice for all the columns that have any.
Notices words_among_numbers(const Table& table);

}  // namespace propense::tables
