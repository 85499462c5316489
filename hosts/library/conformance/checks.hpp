#pragma once

#include <span>

#include "conformance/subject.hpp"

namespace propense::conformance {

inline constexpr std::string_view any_kind = "any";
inline constexpr std::string_view trainable = "trainable";  // all that do not generate

struct Check {
  const char* name;
  std::string_view kind;        // a kind of component, or one of those two
  const char* capability;       // null if it applies whatever is declared
  void (*run)(const Subject&);  // throws to fail
};

// What holds for every component of a kind.
std::span<const Check> invariant_checks();

// That each declared capability is real.
std::span<const Check> capability_checks();

}  // namespace propense::conformance
