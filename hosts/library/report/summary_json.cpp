#include <nlohmann/json.hpp>

#include "report/summary_text.hpp"
#include "report/summary_view.hpp"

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

// A count of rows is written as a whole number.
Json count_of(double count) {
  return count == std::round(count) && count < 1e15 ? Json(std::llround(count)) : Json(count);
}

Json described(const Counts& counts) {
  const auto of = [](const fitting::Figure& figure) -> Json {
    return {{"total", figure.total},
            {"total_se", figure.total_error},
            {"share", figure.share},
            {"share_se", figure.share_error}};
  };
  return {{"labeled", of(counts.labeled)},
          {"positives", of(counts.positives)},
          {"missed", of(counts.missed)}};
}

Json described(const Counts::Value& value) {
  return {{"found", value.found},
          {"missed", {{"estimate", value.missed}, {"interval", pair_of(value.interval)}}}};
}

Json described(const BiasTest& test) {
  Json all = {{"p_value", test.p_value},
              {"test", test.name},
              {"statistic", test.statistic},
              {"degrees_of_freedom", test.degrees_of_freedom}};
  if (test.is_direct()) all["columns"] = Json::array();
  for (const auto& [name, p_value, missed] : test.columns) {
    all["columns"].push_back({{"column", name}, {"p_value", p_value}, {"missed", missed}});
  }
  return all;
}

Json described(const Progress::Recall& recall) {
  Json figures = {{"estimate", recall.estimate},
                  {"lower", recall.lower},
                  {"target", recall.target > 0 ? Json(recall.target) : Json()},
                  {"more_rows", recall.more_rows ? Json(*recall.more_rows) : Json()},
                  {"statement", nullptr}};
  View view = {{"may_stop", recall.may_stop}, {"known", recall.known},
               {"unknown", recall.unknown},   {"overlooked", std::ceil(recall.overlooked)},
               {"checked", recall.checked},   {"unlabeled", recall.unlabeled}};
  view.update(figures);
  if (recall.target > 0) figures["statement"] = render("{{>recall}}", view, escape_terminal);
  return figures;
}

Json described(const Progress& progress) {
  Json review = {
      {"rounds", progress.answered_rounds()},
      {"checked", progress.checked},
      {"found", progress.found},
      {"open", progress.open},
      {"unreached", progress.unreached},
      {"conflicts", progress.conflicts},
      {"remaining", {{"estimate", progress.remaining}, {"interval", pair_of(progress.interval)}}},
      {"recall", described(progress.recall)},
      {"may_stop", progress.recall.may_stop},
      {"next", nullptr},
      {"history", Json::array()},
      {"fit_warnings", progress.fit_warnings}};
  if (const auto& next = progress.outlook)
    review["next"] = {{"rows", next->rows},
                      {"found", next->found},
                      {"found_interval", pair_of(next->found_interval)},
                      {"margin", next->margin}};
  for (const auto& [goal, drawn, checked, found, unsure, is_on_screen] : progress.rounds) {
    review["history"].push_back({{"goal", goal},
                                 {"drawn", drawn},
                                 {"checked", checked},
                                 {"found", found},
                                 {"unsure", unsure}});
  }
  return review;
}

Json described(const Driver::Effect& effect) {
  return {{"effect", effect.size}, {"from", effect.from}, {"to", effect.to}};
}

Json described(const GroupFigures& group) {
  return {
      {"column", group.column},
      {"group", group.group},
      {"rows", count_of(group.counts.size)},
      {"sample_rows", group.rows},
      {"labeled", count_of(group.counts.labeled.total)},
      {"positives", group.positives()},
      {"prevalence",
       {{"estimate", group.prevalence()}, {"interval", pair_of(group.counts.prevalence_interval)}}},
      {"missed", group.missed()},
      {"missed_interval", pair_of(group.counts.missed_interval)},
      {"propensity", group.propensity},
      {"interval", pair_of(group.interval)}};
}

void add_findings(Json& summary, const Findings& findings, bool is_survey) {
  add_readings(summary, findings);
  summary["hidden_range"] = findings.range ? pair_of(findings.range->hidden) : Json();
  if (is_survey) summary["survey"] = described(findings.counts);
  if (findings.counts.value) summary["value"] = described(*findings.counts.value);
  summary["groups"] = Json::array();
  for (const GroupFigures& group : findings.groups) {
    summary["groups"].push_back(described(group));
    if (group.counts.value) summary["groups"].back()["value"] = described(*group.counts.value);
    if (is_survey) summary["groups"].back()["survey"] = described(group.counts);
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

Json pair_of(const std::optional<statistics::Interval>& ends) {
  return ends ? Json::array({ends->low, ends->high}) : Json();
}

Json agreement_of(const fitting::Fit& fit) {
  if (!fit.checks || !fit.checks->second_look) return {};
  return {{"rows", fit.checks->second_look->answered_twice},
          {"kappa", fit.checks->second_look->kappa}};
}

void add_readings(Json& summary, const Findings& findings) {
  if (findings.bias_test) summary["bias_test"] = described(*findings.bias_test);
  Json& prevalence = summary["prevalence"];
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
                           {"interval", pair_of(reading.interval)},
                           {"interval_basis", reading.basis}});
  }
}

Json figures_of(const Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  Json document = {
      {"rows", summary.rows},
      {"labeled", summary.labeled},
      {"method", fit.model.spec.method.name},
      {"prevalence",
       {{"estimate", fit.level.prevalence()}, {"interval", nullptr}, {"range", nullptr}}},
      {"hidden_positives", fit.level.hidden},
      {"label_frequency",
       fit.design.is_case_control() ? Json() : Json(fit.level.label_frequency())},
      {"population", count_of(fit.level.population)},
      {"design", fit.design.is_case_control() ? "case-control" : "one-sample"},
      {"bias_test",
       {{"p_value", nullptr},
        {"test", nullptr},
        {"statistic", nullptr},
        {"degrees_of_freedom", nullptr}}}};
  if (const auto cases = level_in_cases(fit)) {
    document["cases"] = {{"population", std::llround(cases->population)},
                         {"labeled", std::llround(cases->labeled)},
                         {"hidden_positives", cases->hidden}};
  }
  if (fit.data.sampling) {
    document["sample"] = {{"rows", fit.data.rows},
                          {"labeled", std::ranges::count(fit.data.facts.label, 1.0)}};
  }
  if (const auto& checks = fit.checks) {
    document[checks->is_sample ? "verified" : "known"] = {
        {"rows", checks->count()},
        {"positives", checks->count(true)},
        {"model_prevalence", fit.model_level.prevalence()}};
  }
  if (summary.review) document["review"] = described(*summary.review);
  if (const Json agreement = agreement_of(fit); summary.review && !agreement.is_null())
    document["review"]["agreement"] = agreement;
  if (const auto& truth = summary.truth) {
    document["truth"] = {
        {"prevalence", truth->prevalence},     {"hidden_positives", truth->hidden_positives},
        {"hidden_found", truth->hidden_found}, {"hidden_auc", truth->hidden_auc},
        {"accuracy", truth->accuracy},         {"auc", truth->auc}};
  }
  document.update({{"overview", nullptr}, {"methods", nullptr}});  // written from the rest
  add_notices(document, summary.warnings);
  if (summary.has_findings) add_findings(document, summary.findings, fit.design.is_survey());
  document["prevalence"]["has_own_count"] = summary.findings.has_own_count;
  return document;
}

Json to_json(const Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  Json document = figures_of(summary);
  document["overview"] = overview(summary);
  document["methods"] = methods_paragraph(summary);
  if (fit.x.columns <= static_cast<std::int64_t>(longest_list)) {
    document["encoded_columns"] = fit.model.encoder.names();
  }
  add_results(document["components"] = Json::object(), fit.model.method.save(), "");
  return document;
}

}  // namespace propense::report
