#include "inference/hidden_list.hpp"

#include "fitting/scores_csv.hpp"
#include "propense/errors.hpp"

namespace propense::inference {
namespace {

double hidden_by(const fitting::Prediction& scores, const fitting::Fit& fit) {
  double hidden = 0;
  for (std::int64_t row = 0; row < fit.data.rows; ++row)
    hidden += fit.study.counts()[row] * (1 - fit.data.facts.label[row]) * scores.p_hidden[row];
  return hidden;
}

}  // namespace

bool only_ranks(const fitting::Fit& fit) {
  return fit.basis() == fitting::Basis::assumption && fit.own_scores.propensity.empty() &&
         fit.model_level.hidden < 0.25 * hidden_by(fit.own_scores, fit);
}

bool has_chances(const fitting::Fit& fit) {
  const double by_scores = hidden_by(fit.scores, fit);
  return !only_ranks(fit) &&
         std::abs(by_scores - fit.level.hidden) <= 0.25 * std::max(by_scores, fit.level.hidden);
}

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
  for (const auto row : fitting::hidden_ranking(fit.data.facts.label, fit.scores.p_hidden)) {
    if (fit.checks && fit.checks->has_answer(row)) continue;
    ++list.open;
    list.expected += fit.scores.p_hidden[row];
    if (places.size() == HiddenList::depth_for(fit)) continue;
    likeliest.push_back({row, fit.data.id(row), fit.scores.p_hidden[row]});
    places.push_back(row);
  }
  list.take(std::move(likeliest), runtime::select_rows(fit.x.view(), places), fit, warnings);
  return list;
}

}  // namespace propense::inference
