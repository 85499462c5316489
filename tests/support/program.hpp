// Runs the built program as a user would.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "support/places.hpp"

namespace propense::testing {

struct Outcome {
  int status;  // 128 + the signal if it was killed
  std::string out;
  std::string err;
};

// Runs a shell line in `folder`, with the built programs first on the PATH.
Outcome shell(const Scratch& folder, const std::string& line);

// The same, for a line that must succeed; returns its standard output.
std::string succeed(const Scratch& folder, const std::string& line);

// A scratch folder for the tests of commands.
struct Workplace : Scratch {
  // The result of a command that takes --json.
  nlohmann::json run(const std::string& line) const;
  // Checks that the line ends with status 2 and this message.
  void refuses(const std::string& line, const std::string& message) const;
};

// A CSV without quoted cells, by column name.
using TextColumns = std::map<std::string, std::vector<std::string>>;
TextColumns columns_of(const std::string& csv);

// A blank cell becomes NaN.
std::vector<double> numbers_of(const std::vector<std::string>& cells);

// A simulated table with the columns id, age, dose, region, diagnosed (the label) and y (the true
// class). Labeling is biased by region, and some doses are missing.
std::string patients_csv(int rows, std::uint64_t seed = 1);

}  // namespace propense::testing
