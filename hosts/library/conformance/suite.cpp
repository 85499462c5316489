#include "conformance/suite.hpp"

#include "conformance/checks.hpp"
#include "propense/errors.hpp"

namespace propense::conformance {
namespace {

bool applies(const Check& check, const runtime::Component& component) {
  if (check.capability != nullptr && !component.can(check.capability)) return false;
  const std::string_view kind = component.kind;
  if (check.kind == trainable)
    return kind != PROPENSE_KIND_LABELER && kind != PROPENSE_KIND_SAMPLER &&
           kind != PROPENSE_KIND_CHOOSER;
  return check.kind == any_kind || check.kind == kind;
}

}  // namespace

std::vector<Examined> examine(runtime::Engine& engine,
                              const std::vector<runtime::Component>& components,
                              const Announce& announce) {
  // They come first, so that they are examined even where others have the same names.
  runtime::Engine serial(engine.registry().with(components), 1);
  runtime::Engine parallel(serial.registry(), 3);

  std::vector<Examined> examined;
  for (const auto& component : components) {
    auto& verdicts = examined.emplace_back(Examined{component.name, component.kind, {}}).verdicts;
    for (const auto checks : {invariant_checks(), capability_checks()}) {
      for (const Check& check : checks) {
        if (!applies(check, component)) continue;
        engine.pool().throw_if_cancelled();
        if (announce) announce(component.name, check.name);
        Verdict& verdict = verdicts.emplace_back(Verdict{check.name, ""});
        try {
          check.run(Subject(serial, parallel, component));
        } catch (const Cancelled&) {
          throw;
        } catch (const std::exception& error) {
          verdict.failure = error.what();
        }
      }
    }
  }
  return examined;
}

}  // namespace propense::conformance
