#include "analysis/summary.hpp"

#include <nlohmann/json.hpp>

#include "analysis/metrics.hpp"
#include "pipeline/scores_csv.hpp"

namespace propense::analysis {
namespace {

using Json = nlohmann::ordered_json;

// Longer lists, such as the coefficients of a vocabulary, stay in the model file.
constexpr std::size_t longest_list = 2000;

// What each saved component reported, by its place: "propensity.posterior".
void add_results(Json& components, const runtime::State& state, const std::string& path) {
  for (const auto& [name, result] : state.results) {
    const auto* list = std::get_if<std::vector<double>>(&result);
    if (list != nullptr && list->size() > longest_list) continue;
    components[path][name] = std::visit([](const auto& value) { return Json(value); }, result);
  }
  for (const auto& child : state.children) {
    add_results(components, child, runtime::child_path(path, child.key));
  }
}

Json against_truth(const pipeline::Fit& fit) {
  const auto& truth = fit.data.truth;
  const auto ranking = pipeline::hidden_ranking(fit.data.label, fit.scores.p_hidden);
  const auto is_hidden = runtime::select_rows(truth, ranking);
  const auto hidden = std::ranges::count(is_hidden, 1.0);
  return {{"prevalence", mean(truth)},
          {"hidden_positives", hidden},
          {"hidden_found", std::count(is_hidden.begin(), is_hidden.begin() + hidden, 1.0)},
          {"hidden_auc", auc(runtime::select_rows(fit.scores.p_hidden, ranking), is_hidden)},
          {"accuracy", accuracy(fit.scores.p_positive, truth)},
          {"auc", auc(fit.scores.p_positive, truth)}};
}

}  // namespace

Json summarise(const pipeline::Fit& fit) {
  const auto labeled = std::ranges::count(fit.data.label, 1.0);
  const double share = mean(fit.data.label);
  const double prevalence = fit.model.prevalence;
  Json summary = {
      {"rows", fit.data.rows},
      {"labeled", labeled},
      {"method", fit.model.spec.method.name},
      {"prevalence", {{"estimate", prevalence}, {"interval", nullptr}, {"range", nullptr}}},
      {"hidden_positives", (prevalence - share) * static_cast<double>(fit.data.rows)},
      {"label_frequency", share / prevalence},
      {"bias_test", {{"p_value", nullptr}}}};
  if (!fit.data.truth.empty()) summary["truth"] = against_truth(fit);
  summary["warnings"] = fit.warnings;
  if (fit.x.columns <= static_cast<std::int64_t>(longest_list)) {
    summary["encoded_columns"] = fit.model.encoder.names();
  }
  add_results(summary["components"] = Json::object(), fit.model.method.save(), "");
  return summary;
}

}  // namespace propense::analysis
