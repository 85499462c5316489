#include "report/hidden_csv.hpp"

#include <fmt/format.h>

#include "fitting/listed_cells.hpp"
#include "fitting/scores_csv.hpp"
#include "tables/csv_output.hpp"

namespace propense::report {

std::string reason_header(std::size_t count) {
  std::string text;
  for (std::size_t k = 1; k <= count; ++k) text += fmt::format(",reason_{}", k);
  return text;
}

std::string reason_cells(const inference::Reasons& reasons, std::size_t count) {
  std::string text;
  for (std::size_t k = 0; k < count; ++k) {
    text += ',';
    if (k < reasons.size()) tables::append_cell(text, reasons[k].text());
  }
  return text;
}

std::string hidden_csv(const fitting::Fit& fit, const inference::HiddenList& list,
                       runtime::ThreadPool& pool) {
  constexpr std::size_t count = inference::HiddenList::reasons_in_a_row;
  fitting::ListedCells listed{{fit.data.id_name, "rank", "p_hidden"}};
  for (std::size_t k = 1; k <= count; ++k) listed.header.push_back(fmt::format("reason_{}", k));
  std::vector<std::int64_t> places;
  for (const auto& [place, id, rank, p_hidden, reasons, encoded] : list.rows) {
    places.push_back(place);
    auto& line = listed.rows.emplace_back(std::vector<std::string>{id, std::to_string(rank), ""});
    fitting::append_score(line.back(), p_hidden);
    for (const auto& reason : reasons) line.push_back(reason.text());
    line.resize(listed.header.size());
  }
  append_own_cells(listed, fit, places, pool);
  return csv_text(listed);
}

}  // namespace propense::report
