#include <fmt/core.h>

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
  const auto& open = telling.list.open;
  if (!telling.has_chances) {
    return paragraph(
        "These scores rank the rows. They are not chances, so they cannot say how many cases a "
        "check would find.");
  }
  std::vector<double> cases{0};
  for (const auto row : open) cases.push_back(cases.back() + telling.fit.scores.p_hidden[row]);
  const double rate = cases.back() / static_cast<double>(open.size());
  const std::size_t length = std::min(open.size(), std::max(rows_in_page, telling.list.size()));
  const std::size_t stride = (length + 39) / 40;
  PageData points = PageData::array();
  for (std::size_t rows = 0; rows < length + stride; rows += stride) {
    const std::size_t checked = std::min(rows, length);
    points.push_back({{"rows", checked},
                      {"list", cases[checked]},
                      {"random", rate * static_cast<double>(checked)}});
  }
  data["yield"] = points;
  const std::size_t first = std::min<std::size_t>(100, (open.size() + 3) / 4);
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
  for (const auto& name : telling.spec.data.by)
    table.header.push_back(asked.emplace_back(inference::group_by(fit.data.features, name)).name);
  for (std::size_t k = 0; k < std::min(rows_in_page, telling.list.size()); ++k) {
    const std::int64_t row = telling.list.open[k];
    ListRow cells{{fit.data.id(row)},
                  {count(telling.list.ranks[k])},
                  {whole_percent(fit.scores.p_hidden[row])},
                  {}};
    if (has_labeling) cells.emplace_back();
    for (const inference::Reason& reason : telling.list.reasons[k]) {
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
  std::string text = fmt::format(
      "<a href=\"hidden.csv\">hidden.csv</a> lists the {} likeliest{}, each with all its cells. "
      "<em>Looks positive</em> names the values that make a row more like a positive than a "
      "typical row is.",
      count(telling.list.size()),
      telling.fit.checks ? " that nobody has checked (the ranks count checked rows too)" : "");
  if (!telling.has_labeling()) return paragraph(text) + first_rows(table);
  return paragraph(text +
                   " <em>Would be overlooked</em> names those with which a positive is less likely "
                   "to get a label.") +
         first_rows(table);
}

}  // namespace

std::string list_section(const Telling& telling, PageData& data) {
  if (telling.list.open.empty()) return "";
  std::string html = yield_chart(telling, data);
  if (telling.shows_rows()) html += listed_rows(telling, data);
  if (!telling.spec.report_rows) html += note("The rows themselves were left out of this page.");
  return section("top", "Who should be checked first?", html);
}

}  // namespace propense::report
