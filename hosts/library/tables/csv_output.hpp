#pragma once

#include <string>
#include <string_view>

namespace propense::tables {

// Appends users' text as one CSV cell: quoted where needed, and safe to open in a spreadsheet.
void append_cell(std::string& line, std::string_view text);

}  // namespace propense::tables
