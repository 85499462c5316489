#pragma once

#include <span>

#include "conformance/subject.hpp"

namespace propense::conformance {

struct Check {
  enum class Kinds { all, trainable, posterior, labeler };

  const char* name;
  Kinds kinds;
  const char* capability;       // null if it applies whatever is declared
  void (*run)(const Subject&);  // throws to fail
};

// What holds for every component of a kind.
std::span<const Check> invariant_checks();

// That each declared capability is real.
std::span<const Check> capability_checks();

}  // namespace propense::conformance
