#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "conformance/suite.hpp"
#include "propense/conformance.hpp"
#include "runtime/library.hpp"

namespace propense {
namespace {

std::string verdicts_on(const Session& session, const std::vector<runtime::Component>& components,
                        const conformance::Announce& on_start) {
  using Json = nlohmann::ordered_json;
  Json result = {{"passed", true}, {"components", Json::array()}};
  for (const auto& [name, kind, verdicts] :
       conformance::examine(detail::Access::engine(session), components, on_start)) {
    Json checks = Json::array();
    for (const auto& [check, failure] : verdicts) {
      checks.push_back({{"name", check}, {"passed", failure.empty()}});
      if (failure.empty()) continue;
      checks.back()["reason"] = failure;
      result["passed"] = false;
    }
    result["components"].push_back({{"name", name}, {"kind", kind}, {"checks", checks}});
  }
  return detail::to_text(result);
}

}  // namespace

std::string check_plugin(const Session& session, const std::filesystem::path& library,
                         const std::function<void(std::string_view, std::string_view)>& on_start) {
  if (on_start) on_start(library.filename().string(), "loading");
  return verdicts_on(session, runtime::load_library(library), on_start);
}

std::string check_component(const Session& session, std::string_view name) {
  return verdicts_on(session, {detail::component_named(session, name)}, {});
}

}  // namespace propense
