#include "api/new_table.hpp"

#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "inference/new_table.hpp"
#include "statistics/metrics.hpp"

namespace propense::detail {

std::string estimate_text(const fitting::Model& model, std::span<const double> p_positive,
                          std::span<const double> counts, const fitting::Moments& seen,
                          Notices warnings) {
  using Json = nlohmann::ordered_json;
  const double population = statistics::sum(counts);
  if (population == 0)
    throw InputError("expected rows that are a sample of everyone, and there are none");
  const auto [estimate, interval, mean_score] =
      inference::shifted_prevalence(model, p_positive, counts);
  Json drift = Json::array();
  if (model.profile) {
    for (const auto& [column, shift, spread, drifted] :
         inference::drift_of(model, seen, statistics::effective_size(counts), estimate)) {
      drift.push_back(
          {{"column", column}, {"shift", shift}, {"spread", spread}, {"drifted", drifted}});
    }
  } else {
    warnings.emplace_back(
        "this model holds no profile of its training table, so drift cannot be seen; fit it again");
  }
  if (!drift.empty() && drift[0]["drifted"] == true) {
    warnings.emplace_back(
        "columns have moved by more than a new share of positives explains, so the estimate may be "
        "off by more than its interval says");
  }
  if (!model.calibration && !model.spec.gives_level()) {
    warnings.emplace_back(
        "the model has seen no checked rows, so this estimate rests on its assumption as the fit's "
        "own did");
  }
  return to_text(
      {{"rows", p_positive.size()},
       {"prevalence", {{"estimate", estimate}, {"interval", {interval.low, interval.high}}}},
       {"positives", estimate * population},
       {"mean_score", mean_score},
       {"training_prevalence", model.prevalence},
       {"drift", drift},
       {"warnings", warnings}});
}

}  // namespace propense::detail
