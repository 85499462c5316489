#include <nlohmann/json.hpp>

#include "report/summary_text.hpp"

namespace propense::report {
namespace {

using namespace inference;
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

Json pair_of(const std::optional<statistics::Interval>& ends) {
  return ends ? Json::array({ends->low, ends->high}) : Json();
}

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
  summary["groups"] = Json::array();
  for (const GroupFigures& group : findings.groups) summary["groups"].push_back(to_json(group));
  summary["drivers"] = Json::array();
  for (const Driver& driver : findings.drivers) {
    summary["drivers"].push_back(
        {{"column", driver.column},
         {"class", described(driver.on_class)},
         {"propensity", driver.on_propensity ? described(*driver.on_propensity) : Json()}});
  }
}

}  // namespace

Json to_json(const GroupFigures& group) {
  return {{"column", group.column},
          {"group", group.group},
          {"rows", group.rows},
          {"labeled", group.labeled},
          {"positives", group.positives()},
          {"missed", group.missed},
          {"propensity", group.propensity},
          {"interval", pair_of(group.interval)}};
}

Json to_json(const Summary& found) {
  const fitting::Fit& fit = found.fit;
  Json summary = {
      {"rows", fit.data.rows},
      {"labeled", found.labeled},
      {"method", fit.model.spec.method.name},
      {"prevalence",
       {{"estimate", fit.level.prevalence()}, {"interval", nullptr}, {"range", nullptr}}},
      {"hidden_positives", fit.level.hidden},
      {"label_frequency", fit.level.label_frequency()},
      {"bias_test", {{"p_value", nullptr}}}};
  if (const auto& verified = fit.verified) {
    summary["verified"] = {{"rows", verified->rows},
                           {"positives", verified->positives},
                           {"model_prevalence", verified->model_prevalence}};
  }
  if (const auto& truth = found.truth) {
    summary["truth"] = {
        {"prevalence", truth->prevalence},     {"hidden_positives", truth->hidden_positives},
        {"hidden_found", truth->hidden_found}, {"hidden_auc", truth->hidden_auc},
        {"accuracy", truth->accuracy},         {"auc", truth->auc}};
  }
  summary["overview"] = overview(found);
  summary["warnings"] = found.warnings;
  if (fit.model.spec.report) add_findings(summary, found.findings);
  if (fit.x.columns <= static_cast<std::int64_t>(longest_list)) {
    summary["encoded_columns"] = fit.model.encoder.names();
  }
  add_results(summary["components"] = Json::object(), fit.model.method.save(), "");
  return summary;
}

}  // namespace propense::report
