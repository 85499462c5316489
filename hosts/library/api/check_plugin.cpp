#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "conformance/suite.hpp"
#include "propense/conformance.hpp"

namespace propense {

std::string check_plugin(const Session& session, const std::filesystem::path& library,
                         const std::function<void(std::string_view, std::string_view)>& on_start) {
  using Json = nlohmann::ordered_json;
  Json result = {{"passed", true}, {"components", Json::array()}};
  for (const auto& [name, kind, verdicts] :
       conformance::examine(detail::Access::engine(session), library, on_start)) {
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

}  // namespace propense
