#include "study/label_findings.hpp"

#include <nlohmann/json.hpp>

#include "propense/random.hpp"
#include "report/summary_text.hpp"
#include "runtime/yaml.hpp"

namespace propense::study {

std::uint64_t digest_of(const fitting::Model& model) {
  return derive_seed(model.profile ? model.profile->digest : 0,
                     runtime::to_yaml(model.method.spec().to_config()), model.spec.seed);
}

std::string text_of(const inference::Findings& findings) {
  nlohmann::ordered_json stored = {{"bias_test", nlohmann::json::object()},
                                   {"notices", nlohmann::json::array()}};
  report::add_readings(stored, findings);
  for (const auto& [column, levels, spans, positive_share] : findings.holes) {
    auto ends = nlohmann::ordered_json::array();
    for (const auto& [low, high] : spans) ends.push_back({low, high});
    stored["holes"].push_back({{"column", column},
                               {"levels", levels},
                               {"spans", ends},
                               {"positive_share", positive_share}});
  }
  for (const Notice& notice : findings.warnings) stored["notices"].emplace_back(notice.stored());
  return stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

inference::Findings findings_in(const nlohmann::json& stored) {
  inference::Findings findings;
  const auto& prevalence = stored.at("prevalence");
  const std::string own_basis = prevalence.value("interval_basis", "");
  for (const auto& item : prevalence.value("assumptions", nlohmann::json::array())) {
    findings.readings.push_back(
        {item.at("name"),
         item.at("meaning"),
         item.at("estimate"),
         {item.at("interval").at(0), item.at("interval").at(1)},
         item.value("interval_basis", findings.readings.empty() ? own_basis : "")});
  }
  if (!own_basis.empty() && !findings.readings.empty()) findings.own = findings.readings[0];
  if (const auto& test = stored.at("bias_test");
      test.contains("test") && test.at("test") == "likelihood_ratio") {
    findings.bias_test = {test.at("test"), test.at("statistic"), test.at("degrees_of_freedom"),
                          test.at("p_value")};
  }
  for (const auto& item : stored.value("holes", nlohmann::json::array())) {
    auto& hole = findings.holes.emplace_back(
        inference::Hole{item.at("column"), item.at("levels"), {}, item.at("positive_share")});
    for (const auto& ends : item.at("spans")) hole.spans.push_back({ends.at(0), ends.at(1)});
  }
  for (const auto& notice : stored.value("notices", nlohmann::json::array()))
    findings.warnings.push_back(Notice::from_stored(notice));
  return findings;
}

}  // namespace propense::study
