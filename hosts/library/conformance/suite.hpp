// What every component must do, built in or not. A component's kind and declared capabilities
// choose its checks; its name plays no part.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "runtime/engine.hpp"

namespace propense::conformance {

using Announce = std::function<void(std::string_view component, std::string_view check)>;

// Checks each of `components` at its default settings. Children come from `engine`. The result
// is that of propense_check.
nlohmann::ordered_json examine(runtime::Engine& engine,
                               const std::vector<runtime::Component>& components,
                               const Announce& announce);

}  // namespace propense::conformance
