#include "conformance/suite.hpp"

#include <nlohmann/json.hpp>

#include "conformance/checks.hpp"
#include "propense/errors.hpp"

namespace propense::conformance {
namespace {

bool applies(const Check& check, const runtime::Component& component) {
  if (check.capability != nullptr && !component.can(check.capability)) return false;
  if (check.kind == trainable) return !generates(component);
  return check.kind == any_kind || check.kind == component.kind;
}

}  // namespace

nlohmann::ordered_json examine(runtime::Engine& engine,
                               const std::vector<runtime::Component>& components,
                               const Announce& announce) {
  // They come first, so that they are examined even where others have the same names.
  runtime::Engine serial(engine.registry().with(components), 1);
  runtime::Engine parallel(serial.registry(), 3);

  nlohmann::ordered_json result = {{"passed", true},
                                   {"components", nlohmann::ordered_json::array()}};
  for (const auto& component : components) {
    auto verdicts = nlohmann::ordered_json::array();
    for (const auto checks : {invariant_checks(), capability_checks()}) {
      for (const Check& check : checks) {
        if (!applies(check, component)) continue;
        engine.pool().throw_if_cancelled();
        if (announce) announce(component.name, check.name);
        verdicts.push_back({{"name", check.name}, {"passed", true}});
        try {
          check.run(Subject(serial, parallel, component));
        } catch (const Cancelled&) {
          throw;
        } catch (const std::exception& error) {
          verdicts.back().update({{"passed", false}, {"reason", error.what()}});
          result["passed"] = false;
        }
      }
    }
    result["components"].push_back(
        {{"name", component.name}, {"kind", component.kind}, {"checks", verdicts}});
  }
  return result;
}

}  // namespace propense::conformance
