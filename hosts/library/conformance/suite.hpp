// What every component must do, built in or not. A component's kind and declared capabilities
// choose its checks; its name plays no part.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine.hpp"

namespace propense::conformance {

struct Verdict {
  std::string check;
  std::string failure;  // empty if the check passed
};

struct Examined {
  std::string name, kind;
  std::vector<Verdict> verdicts;
};

using Announce = std::function<void(std::string_view component, std::string_view check)>;

// Checks each of `components` at its default settings. Children come from `engine`.
std::vector<Examined> examine(runtime::Engine& engine,
                              const std::vector<runtime::Component>& components,
                              const Announce& announce);

}  // namespace propense::conformance
