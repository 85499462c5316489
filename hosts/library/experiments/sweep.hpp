// A list in place of a value stands for one entry for each of its items.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/config.hpp"

namespace propense::experiments {

// How an entry appears in the results.
struct Title {
  std::string name{};    // "constant c=0.3"
  std::string family{};  // "constant": shared by the entries of a sweep
  // If one number is all that sets a family's entries apart: "c" and 0.3.
  std::string axis{};
  std::optional<double> position{};
};

struct Variant {
  runtime::Config config;
  Title title;
};

// Checks an entry, and returns it with its defaults and its `name` written out. It is a list in
// this result, not in the entry, that marks a setting whose value is a list by nature.
using Resolver = std::function<runtime::Config(const runtime::Config& entry)>;

// Every combination of the swept values of every entry, in the order written. Variants of one name
// are told apart by the settings in which they differ.
std::vector<Variant> expand_sweeps(const std::vector<runtime::Config>& entries,
                                   const std::string& path, const Resolver& resolve);

}  // namespace propense::experiments
