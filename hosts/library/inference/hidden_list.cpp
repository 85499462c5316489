#include "inference/hidden_list.hpp"

#include "fitting/scores_csv.hpp"
#include "propense/errors.hpp"

namespace propense::inference {

HiddenList list_hidden(const fitting::Fit& fit, std::vector<std::string>& warnings) {
  HiddenList list;
  std::int64_t rank = 0;
  for (const auto row : fitting::hidden_ranking(fit.data.facts.label, fit.scores.p_hidden)) {
    ++rank;
    if (fit.checks && fit.checks->has_answer(row)) continue;
    list.open.push_back(row);
    if (std::ssize(list.ranks) < fit.model.spec.top) list.ranks.push_back(rank);
  }
  try {
    if (list.size() == 0) return list;
    list.reasons = Explainer(fit.model, HiddenList::reasons_in_a_row)
                       .explain(fit.x, std::span(list.open).first(list.size()));
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    warnings.push_back(std::string("skipped the reasons: ") + error.what());
    list.reasons.resize(list.size());
  }
  return list;
}

}  // namespace propense::inference
