// The parts of report.html, in their order. Sentences and tables are written in C++, so the page
// reads without a script. A part that has a chart adds the chart's figures to `data`.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report/column_gaps.hpp"
#include "report/telling.hpp"

namespace propense::report {

using PageData = nlohmann::ordered_json;

// How many, how sure, who, and what next.
std::string opening(const Telling& telling, const std::vector<ColumnGap>& gaps);
std::string groups_section(const Telling& telling, const std::vector<ColumnGap>& gaps,
                           PageData& data);
std::string list_section(const Telling& telling, PageData& data);
std::string assumptions_section(const Telling& telling, PageData& data);
std::string drivers_section(const Telling& telling, PageData& data);
std::string scores_section(const Telling& telling, PageData& data);
std::string warnings_section(const Telling& telling);
std::string commands_section(const Telling& telling);

// Which of a column's groups is missed most, and whether that could be chance.
std::string gap_sentences(const Telling& telling, const ColumnGap& gap);

// The warnings as plain text. On a page without rows, they quote no cell.
std::vector<std::string> shown_warnings(const Telling& telling);

// A line to copy: "propense review . --rows 300", with what else it needs to find the table.
std::string review_command(const Telling& telling, std::string_view options);

}  // namespace propense::report
