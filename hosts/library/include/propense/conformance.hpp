// The checks that every plugin must pass: what `propense plugins check` runs. See propense_check.
#pragma once

#include "propense/client.hpp"

namespace propense {

inline std::string check_plugin(
    const Session& session, const std::filesystem::path& library,
    std::function<void(std::string_view component, std::string_view check)> on_start = {}) {
  const propense_announce call = [](void* own, const char* component, const char* check) {
    if (const auto& told = *static_cast<decltype(on_start)*>(own)) told(component, check);
  };
  return detail::Result(propense_check, session.handle(), library.c_str(), nullptr, call, &on_start)
      .text();
}

// For one component of the session, such as one from Session::with_plugin.
inline std::string check_component(const Session& session, std::string_view name) {
  return detail::Result(propense_check, session.handle(), nullptr, std::string(name).c_str(),
                        nullptr, nullptr)
      .text();
}

}  // namespace propense
