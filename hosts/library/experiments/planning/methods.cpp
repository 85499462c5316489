#include <fmt/format.h>

#include "experiments/planning/section.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;

// Whether the entry sets `key` to the word truth. Only `prevalence` can be switched off, for
// sweeps.
bool takes_truth(const Config& entry, const std::string& key) {
  const Config* value = entry.find(key);
  if (value == nullptr) return false;
  const std::string word = runtime::lower_case(value->text);
  const bool can_be_none = key == "prevalence";
  if (word == "truth" || (can_be_none && word == "none")) return word == "truth";
  value->fail(
      "experiment.methods." + key,
      fmt::format("expected truth{}, not {}", can_be_none ? " or none" : "", value->described()));
}

MethodEntry method_of(const Section& section, Config entry) {
  entry.expect_keys("experiment.methods",
                    {"method", "name", "propensity", "learner", "label", "prevalence"});
  const Config* method = entry.find("method");
  const Config* presets = section.defaults().find("experiment_methods");
  if (method != nullptr && presets != nullptr) {
    if (const Config* preset = presets->find(runtime::lower_case(method->text))) {
      entry = runtime::overlaid(named(*preset, {}, preset->key), without(entry, "method"));
    }
  }
  const bool sees_truth = takes_truth(entry, "label");
  const bool knows_prevalence = takes_truth(entry, "prevalence");
  auto spec = fitting::resolve_method(section.engine().registry(), entry);
  std::string identity = section.identity_of(spec.propensity) + section.identity_of(spec.learner);
  if (sees_truth) identity += "sees the truth\n";
  if (knows_prevalence) {
    const char* path = "experiment.methods.prevalence";
    if (sees_truth) entry.fail(path, "a method that sees the true classes has no use for it");
    if (!spec.can(PROPENSE_CAN_KNOWN_PREVALENCE)) {
      entry.fail(path, runtime::in_quotes(spec.name) + " lacks the capability known_prevalence");
    }
    identity += "knows the prevalence\n";
    spec.name += std::string(" ") + true_prior_mark;
  }
  return {{}, std::move(identity), std::move(spec), sees_truth, knows_prevalence};
}

}  // namespace

void read_methods(const Section& section, Plan& plan) {
  const auto resolve = [&](const Config& entry) {
    return method_of(section, entry).spec.to_config();
  };
  const bool is_default = section.find("methods") == nullptr && section.find("review") != nullptr;
  for (const auto& [entry, title] :
       is_default
           ? Section::variants(*section.defaults().find("method"), "method", "method", resolve)
           : section.variants("methods", "method", resolve)) {
    plan.methods.emplace_back(method_of(section, entry)).title = title;
  }
}

void read_reference(const Section& section, Plan& plan) {
  const bool has_truth = plan.knowledge == Knowledge::truth;
  const Config* reference = section.find("reference");
  if (reference == nullptr && has_truth && !plan.review)
    reference = section.defaults().find("reference");
  if (reference != nullptr && runtime::lower_case(reference->text) != "none") {
    plan.reference = method_of(section, as_map(*reference, "method"));
  }
  const auto check = [&](const MethodEntry& method, const char* key) {
    if (has_truth || (!method.sees_truth && !method.knows_prevalence)) return;
    section.fail(key, runtime::in_quotes(method.spec.name) +
                          " needs the true classes, and the data has no 'truth' column");
  };
  for (const MethodEntry& method : plan.methods) check(method, "methods");
  if (plan.reference) check(*plan.reference, "reference");
}

}  // namespace propense::experiments
