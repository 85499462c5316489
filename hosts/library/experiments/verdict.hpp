// Who won a comparison, and whether that could be chance, in words.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "experiments/comparison.hpp"

namespace propense::experiments {

struct Verdict {
  std::string winner;    // "lc ranks first over the 10 data sets."
  std::string evidence;  // "It is significantly better than every other method."
  std::string brief;     // answers "Significant?" in a few words
};

// Sets a method's name in a format. The rest of a verdict needs no escaping in any.
using NameStyle = std::function<std::string(std::string_view)>;

Verdict verdict_of(const Comparison& table, const NameStyle& style);

}  // namespace propense::experiments
