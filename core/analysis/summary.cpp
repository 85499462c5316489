#include "analysis/summary.hpp"

#include <nlohmann/json.hpp>

#include "analysis/findings.hpp"
#include "analysis/metrics.hpp"
#include "pipeline/regression.hpp"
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

Json pair_of(const Interval& interval) { return Json::array({interval.low, interval.high}); }

void add_prevalence(Json& prevalence, const Findings& findings) {
  if (findings.own) {
    prevalence["interval"] = pair_of(findings.own->interval);
    prevalence["interval_basis"] = findings.own->basis;
  }
  if (findings.range) {
    prevalence["range"] = pair_of(findings.range->ends);
    prevalence["range_ends"] = Json::array({findings.range->low, findings.range->high});
  }
  Json& assumptions = prevalence["assumptions"] = Json::array();
  for (const Reading& reading : findings.readings) {
    assumptions.push_back({{"name", reading.name},
                           {"meaning", reading.meaning},
                           {"estimate", reading.estimate},
                           {"interval", pair_of(reading.interval)}});
  }
}

Json described(const Driver::Effect& effect) {
  return {{"effect", effect.size}, {"from", effect.from}, {"to", effect.to}};
}

void add_findings(Json& summary, const Findings& findings) {
  add_prevalence(summary["prevalence"], findings);
  if (const auto& test = findings.bias_test) {
    summary["bias_test"] = {{"p_value", test->p_value},
                            {"test", test->name},
                            {"statistic", test->statistic},
                            {"degrees_of_freedom", test->degrees_of_freedom}};
  }
  for (const auto& warning : findings.warnings) summary["warnings"].push_back(warning);
  summary["groups"] = Json::array();
  for (const GroupFigures& group : findings.groups) {
    summary["groups"].push_back(
        {{"column", group.column},
         {"group", group.group},
         {"rows", group.rows},
         {"labeled", group.labeled},
         {"positives", static_cast<double>(group.labeled) + group.missed},
         {"missed", group.missed},
         {"propensity", std::isnan(group.propensity) ? Json() : Json(group.propensity)},
         {"interval", group.interval ? pair_of(*group.interval) : Json()}});
  }
  summary["drivers"] = Json::array();
  for (const Driver& driver : findings.drivers) {
    summary["drivers"].push_back(
        {{"column", driver.column},
         {"class", described(driver.on_class)},
         {"propensity", driver.on_propensity ? described(*driver.on_propensity) : Json()}});
  }
}

}  // namespace

Json summarise(runtime::Engine& engine, const pipeline::Fit& fit) {
  const auto labeled = std::ranges::count(fit.data.label, 1.0);
  const double share = runtime::labeled_share(fit.evidence);
  const double prevalence = fit.model.prevalence;
  Json summary = {
      {"rows", fit.data.rows},
      {"labeled", labeled},
      {"method", fit.model.spec.method.name},
      {"prevalence", {{"estimate", prevalence}, {"interval", nullptr}, {"range", nullptr}}},
      {"hidden_positives", (prevalence - share) * static_cast<double>(fit.data.rows)},
      {"label_frequency", share / prevalence},
      {"bias_test", {{"p_value", nullptr}}}};
  if (const auto& verified = fit.verified) {
    summary["verified"] = {{"rows", verified->rows},
                           {"positives", verified->positives},
                           {"model_prevalence", verified->model_prevalence}};
  }
  if (!fit.data.truth.empty()) summary["truth"] = against_truth(fit);
  summary["warnings"] = fit.warnings;
  if (fit.model.spec.report) add_findings(summary, investigate(engine, fit));
  if (fit.x.columns <= static_cast<std::int64_t>(longest_list)) {
    summary["encoded_columns"] = fit.model.encoder.names();
  }
  add_results(summary["components"] = Json::object(), fit.model.method.save(), "");
  return summary;
}

}  // namespace propense::analysis
