#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace propense::runtime {

// What a component reported about its fit: iterations, why it stopped, coefficients.
using Result = std::variant<std::string, double, std::vector<double>>;
using Results = std::map<std::string, Result, std::less<>>;

// Column-major.
struct Array {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;
};

// All that a fitted instance saved, and its children likewise.
struct State {
  std::string key;        // under which its parent saved it
  std::string parameter;  // of the parent, that it is an instance of
  std::int64_t item = 0;  // within that parameter, if it is a list
  std::uint64_t seed = 0;
  std::int64_t columns = -1;  // of the features it was fitted on; -1 if it was not fitted
  std::map<std::string, Array, std::less<>> arrays;
  Results results;
  std::vector<State> children;
};

}  // namespace propense::runtime
