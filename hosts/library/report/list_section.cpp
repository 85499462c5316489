#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace propense::report {
namespace {

using namespace markup;

// The page holds so many rows, and shows the first few until list.js is asked for more.
constexpr std::size_t rows_in_page = 1000;
constexpr std::size_t rows_at_first = 10;

// The cases expected among the first rows of the list, at up to 40 lengths.
std::string yield_chart(const Telling& telling, PageData& data) {
  const inference::HiddenList& list = telling.list;
  if (!telling.has_chances) {
    return paragraph(
        "These scores rank the rows. They are not chances, so they cannot say how many cases a "
        "check would find.");
  }
  std::vector<double> cases{0};
  for (const double chance : list.chances) cases.push_back(cases.back() + chance);
  const double rate = list.expected / static_cast<double>(list.open);
  const std::size_t length = list.chances.size();
  const std::size_t stride = (length + 39) / 40;
  PageData points = PageData::array();
  for (std::size_t rows = 0; rows < length + stride; rows += stride) {
    const std::size_t checked = std::min(rows, length);
    points.push_back({{"rows", checked},
                      {"list", cases[checked]},
                      {"random", rate * static_cast<double>(checked)}});
  }
  data["yield"] = points;
  const std::size_t first = std::min<std::size_t>(100, (list.open + 3) / 4);
  std::string text = telling.hedged(fmt::format(
      "checking the first {0} rows would find about {1} cases, where {0} rows at random would find "
      "{2}.",
      count(first), strong(count(cases[first])), count(rate * static_cast<double>(first))));
  if (telling.basis != Basis::checks)
    text += " The cases found can be several times more, or fewer.";
  if (telling.is_weighted()) text += " These are rows of the table, not counts of the population.";
  return "<p id=\"yield\">" + text + "</p>\n" +
         figure("yield", "Cases expected against rows checked",
                telling.basis == Basis::checks
                    ? "By the model, as the checked rows have corrected it."
                    : "Both lines rest on the method’s assumption.");
}

// Each cell is a list of lines of plain text.
using ListRow = std::vector<std::vector<std::string>>;

struct ListTable {
  std::vector<std::string> header;
  std::vector<ListRow> rows{};
};

ListTable list_table(const Telling& telling) {
  const fitting::Fit& fit = telling.fit;
  const bool has_labeling = telling.has_labeling();
  ListTable table{
      {fit.data.id_name, "Rank", telling.has_chances ? "Chance" : "Score", "Looks positive"}};
  if (has_labeling) table.header.emplace_back("Would be overlooked");
  std::vector<inference::Grouping> asked;
  for (const auto& name : telling.spec.data.by) {
    if (fit.data.sampling) break;  // which may lack the listed rows
    table.header.push_back(asked.emplace_back(inference::group_by(fit.data.features, name)).name);
  }
  for (std::size_t k = 0; k < std::min(rows_in_page, telling.list.rows.size()); ++k) {
    const auto& [row, id, rank, p_hidden, reasons] = telling.list.rows[k];
    ListRow cells{{id}, {count(rank)}, {whole_percent(p_hidden)}, {}};
    if (has_labeling) cells.emplace_back();
    for (const inference::Reason& reason : reasons) {
      if (reason.looks_positive()) cells[3].push_back(reason.cell);
      if (has_labeling && reason.is_overlooked()) cells[4].push_back(reason.cell);
    }
    for (const auto& grouping : asked)
      cells.push_back({grouping.groups[grouping.group_of(row)].name});
    table.rows.push_back(std::move(cells));
  }
  return table;
}

std::string first_rows(const ListTable& table) {
  Cells header;
  for (const auto& name : table.header) header.push_back(escape_html(name));
  std::vector<Cells> rows;
  for (const ListRow& row :
       std::span(table.rows).first(std::min(rows_at_first, table.rows.size()))) {
    Cells& cells = rows.emplace_back();
    for (const auto& lines : row) {
      std::string& html = cells.emplace_back();
      for (const auto& text : lines) html += value_html(text);
    }
  }
  return "<div id=\"list\">" + markup::table(header, rows) + "</div>\n";
}

std::string listed_rows(const Telling& telling, PageData& data) {
  const ListTable table = list_table(telling);
  data["list"] = {{"rows", table.rows}, {"step", rows_at_first}};
  std::string text;
  if (telling.has_folder) {
    text = fmt::format(
        "<a href=\"hidden.csv\">hidden.csv</a> lists the {} likeliest{}, each with all its cells. ",
        count(telling.list.rows.size()),
        telling.fit.checks ? " that nobody has checked (the ranks count checked rows too)" : "");
  }
  text +=
      "<em>Looks positive</em> names the values that make a row more like a positive than a "
      "typical row is.";
  if (!telling.has_labeling()) return paragraph(text) + first_rows(table);
  return paragraph(text +
                   " <em>Would be overlooked</em> names those with which a positive is less likely "
                   "to get a label.") +
         first_rows(table);
}

}  // namespace

std::string list_section(const Telling& telling, PageData& data) {
  if (telling.list.open == 0) return "";
  std::string html = yield_chart(telling, data);
  if (telling.shows_rows()) html += listed_rows(telling, data);
  if (!telling.spec.report_rows) html += note("The rows themselves were left out of this page.");
  return section("top", "Who should be checked first?", html);
}

}  // namespace propense::report
