#include "inference/hidden_list.hpp"

#include "fitting/scores_csv.hpp"
#include "propense/errors.hpp"

namespace propense::inference {

void HiddenList::take(std::vector<Row> likeliest, const runtime::Matrix& x, const fitting::Fit& fit,
                      Notices& warnings) {
  rows = std::move(likeliest);
  for (const Row& row : rows) chances.push_back(row.p_hidden);
  rows.resize(std::min<std::size_t>(rows.size(), fit.model.spec.top));
  if (rows.empty()) return;
  try {
    auto reasons =
        Explainer(fit.model, reasons_in_a_row).explain(x, runtime::all_rows(std::ssize(rows)));
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k].reasons = std::move(reasons[k]);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    warnings.push_back(
        {"skipped", {{"part", "the reasons"}, {"cause", Notice::Detail{error.what()}}}});
  }
}

HiddenList list_hidden(const fitting::Fit& fit, Notices& warnings) {
  HiddenList list;
  std::vector<HiddenList::Row> likeliest;
  std::vector<std::int64_t> places;
  std::int64_t rank = 0;
  for (const auto row : fitting::hidden_ranking(fit.data.facts.label, fit.scores.p_hidden)) {
    ++rank;
    if (fit.checks && fit.checks->has_answer(row)) continue;
    ++list.open;
    list.expected += fit.scores.p_hidden[row];
    if (places.size() == HiddenList::depth_for(fit)) continue;
    likeliest.push_back({row, fit.data.id(row), rank, fit.scores.p_hidden[row]});
    places.push_back(row);
  }
  list.take(std::move(likeliest), runtime::select_rows(fit.x.view(), places), fit, warnings);
  return list;
}

}  // namespace propense::inference
