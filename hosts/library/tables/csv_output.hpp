#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace propense::tables {

// Appends users' text as one CSV cell: quoted where needed, and safe to open in a spreadsheet.
void append_cell(std::string& line, std::string_view text);

// Of at least one cell, with its line end.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace propense::tables
