#include "report/hidden_csv.hpp"

#include <fmt/format.h>

#include <map>

#include "fitting/scores_csv.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "tables/csv_output.hpp"

namespace propense::report {
namespace {

using fitting::Draw;
using fitting::ListedCells;

ListedCells hidden_cells(const fitting::Fit& fit, const inference::HiddenList& list,
                         runtime::ThreadPool& pool) {
  ListedCells listed{{fit.data.id_name, "rank", "p_hidden"}};
  for (std::size_t k = 1; k <= inference::HiddenList::reasons_in_a_row; ++k)
    listed.header.push_back(fmt::format("reason_{}", k));
  std::vector<std::int64_t> places;
  for (const auto& [place, id, p_hidden, reasons, encoded, value, cost] : list.rows) {
    places.push_back(place);
    auto& line =
        listed.rows.emplace_back(std::vector<std::string>{id, std::to_string(places.size()), ""});
    fitting::append_score(line.back(), p_hidden);
    for (const auto& reason : reasons) line.push_back(reason.text());
    line.resize(listed.header.size());
  }
  append_own_cells(listed, fit, places, pool);
  return listed;
}

// Of the rows that had no label when they were drawn, each with the rest of its case. A later label
// leaves them on the list.
ListedCells found_cells(const fitting::Fit& fit, runtime::ThreadPool& pool) {
  std::map<std::int64_t, std::string> found_by;
  for (const Draw& draw : fit.draws) {
    const std::string name = draw.is_in_order                      ? "review"
                             : draw.chances == Draw::Chances::none ? "known"
                                                                   : "verified";
    for (const Draw::Pick& pick : draw.picks) {
      if (pick.row != Draw::gone && pick.verdict == fitting::Verdict::yes && draw.reaches(pick.row))
        found_by.emplace(fit.design.unit_of(pick.row), name);
    }
  }
  ListedCells listed{{fit.data.id_name, "found_by"}};
  std::vector<std::int64_t> places;
  for (std::int64_t row = 0; row < fit.data.rows && !found_by.empty(); ++row) {
    const auto found = found_by.find(fit.design.unit_of(row));
    if (found == found_by.end()) continue;
    listed.rows.push_back({fit.data.id(row), found->second});
    places.push_back(fit.data.sampling ? fit.data.sampling->places[row] : row);
  }
  if (!places.empty()) append_own_cells(listed, fit, places, pool);
  return listed;
}

}  // namespace

std::string reason_header(std::size_t count) {
  std::string text;
  for (std::size_t k = 1; k <= count; ++k) text += fmt::format(",reason_{}", k);
  return text;
}

std::string reason_cells(const inference::Reasons& reasons, std::size_t count) {
  std::string text;
  for (std::size_t k = 0; k < count; ++k) {
    text += ',';
    if (k < reasons.size()) tables::append_cell(text, runtime::printable(reasons[k].text()));
  }
  return text;
}

Lists lists_of(const fitting::Fit& fit, const inference::HiddenList& list,
               runtime::ThreadPool& pool) {
  return {hidden_cells(fit, list, pool), found_cells(fit, pool)};
}

bool is_ours_or_absent(const std::filesystem::path& found_csv) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(found_csv, absent)) return !exists(found_csv, absent);
  return runtime::read_file(found_csv, 1024).find(",found_by") != std::string::npos;
}

}  // namespace propense::report
