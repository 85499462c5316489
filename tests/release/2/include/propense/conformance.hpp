// The checks that every plugin must pass: what `propense plugins check` runs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "propense/client.hpp"

namespace propense {

// Checks each component of `library`, whose children come from `session`. `on_start` is told of
// each check before it runs, in case the plugin crashes. Returns JSON: `passed`, and `components`,
// each with its `name`, `kind` and `checks`; a check has a `name`, `passed`, and else a `reason`.
PROPENSE_EXPORT std::string check_plugin(
    const Session& session, const std::filesystem::path& library,
    const std::function<void(std::string_view component, std::string_view check)>& on_start = {});

// The same for one component of the session, such as one from Session::with_plugin.
PROPENSE_EXPORT std::string check_component(const Session& session, std::string_view name);

}  // namespace propense
