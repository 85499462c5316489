#include "experiments/glossary.hpp"

#include <algorithm>
#include <map>

namespace propense::experiments {
namespace {

void add_once(View& items, const View& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// Each parameter, at any depth, that a sweep has put into `name`.
void add_swept(const runtime::Spec& spec, const std::string& name, View& swept) {
  for (std::size_t k = 0; k < spec.settings.size(); ++k) {
    const auto& parameter = spec.component->parameters[k];
    const auto follows = [&](char before) {
      return name.find(before + parameter.name + "=") != std::string::npos;
    };
    if (follows(' ') || follows('.'))
      add_once(swept, {{"name", parameter.name}, {"help", parameter.help}});
    for (const auto& child : spec.settings[k].children) add_swept(*child, name, swept);
  }
}

View method_view(const MethodEntry& method) {
  View stages;
  std::vector parts{method.spec.propensity, method.spec.learner};
  parts.insert(parts.end(), method.of_review.begin(), method.of_review.end());
  for (const auto& stage : parts) {
    if (!stage) continue;
    View swept;
    add_swept(*stage, method.title.name, swept);
    stages.push_back({{"is_learner", stage == method.spec.learner},
                      {"is_propensity", stage == method.spec.propensity},
                      {"is_corrector", stage->component->kind == PROPENSE_KIND_CORRECTOR},
                      {"is_chooser", stage->component->kind == PROPENSE_KIND_CHOOSER},
                      {"name", stage->component->name},
                      {"summary", stage->component->summary},
                      {"swept", swept}});
  }
  return {{"name", method.title.name},
          {"sees_truth", method.sees_truth},
          {"knows_prevalence", method.knows_prevalence},
          {"stages", stages}};
}

}  // namespace

View labels_view(const Plan& plan, std::span<const std::size_t> members) {
  View sources;
  std::map<std::pair<std::string, std::string>, View> values;  // by name and help
  for (const auto member : members) {
    const LabelsEntry& entry = plan.labels[member];
    add_once(sources, {{"summary", entry.generator ? entry.generator->component->summary : ""},
                       {"is_observed", entry.is_observed()},
                       {"is_fixed", !entry.fixed.empty()}});
    if (!entry.generator) continue;
    const runtime::Config settings = entry.generator->to_config();
    for (const auto& parameter : entry.generator->component->parameters) {
      View& taken = values[{parameter.name, parameter.help}];
      for (const auto& child : entry.generator->find(parameter.name)->children) {
        add_once(taken, child->component->name);
      }
      const runtime::Config* value = settings.find(parameter.name);
      if (!parameter.is_child() && value != nullptr) add_once(taken, value->text);
    }
  }
  View parameters;
  for (const auto& [parameter, taken] : values) {
    if (taken.empty()) continue;
    const auto& [name, help] = parameter;
    // Plugins use the papers' term, which a reader of this page may not know.
    parameters.push_back({{"name", name},
                          {"help", help},
                          {"is_frequency", help.find("label frequency") != std::string::npos},
                          {"values", taken}});
  }
  return {{"sources", sources}, {"parameters", parameters}};
}

View glossary_view(const Plan& plan, std::span<const Comparison> tables) {
  View view{{"methods", nullptr}, {"metrics", nullptr}, {"reference", nullptr}};
  for (const auto& method : plan.methods) view["methods"].push_back(method_view(method));
  for (const Metric& metric : plan.metrics) {
    if (std::ranges::find(tables, &metric, &Comparison::metric) != tables.end())
      view["metrics"].push_back(view_of(metric));
  }
  if (const auto& reference = plan.reference)
    view["reference"] = {{"name", reference->spec.name}, {"sees_truth", reference->sees_truth}};
  return view;
}

}  // namespace propense::experiments
