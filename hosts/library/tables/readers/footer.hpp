// Rows of totals and notes below a table.
#pragma once

#include <string>

#include "tables/readers/layout.hpp"

namespace propense::tables {

// The records before the last chunk: the first of them, and how many lines the others have.
struct RecordsAbove {
  std::string text{};
  std::int64_t more_lines = 0;
};

// Takes them off `text`, the last records of a file, and says so.
Notices drop_footer(std::string& text, std::int64_t first_line, const RecordsAbove& above,
                    const Layout& layout, TotalsRow totals);

}  // namespace propense::tables
