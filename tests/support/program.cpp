#include "support/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "propense/random.hpp"
#include "support/catch.hpp"
#include "support/samples.hpp"

namespace propense::testing {

Outcome shell(const Scratch& folder, const std::string& line) {
  const Scratch streams;
  const auto script = streams.write(
      "line.sh", fmt::format("cd '{}'\nexport PATH='{}':$PATH\n{}\n", folder.path().string(),
                             (build_dir() / "bin").string(), line));
  const std::string command = fmt::format("bash '{}' </dev/null >'{}' 2>'{}'", script.string(),
                                          (streams / "out").string(), (streams / "err").string());
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"),
          streams.read("err")};
}

std::string succeed(const Scratch& folder, const std::string& line) {
  const Outcome outcome = shell(folder, "set -eo pipefail\n" + line);
  if (outcome.status == 0) return outcome.out;
  throw std::runtime_error(
      fmt::format("'{}' gave status {}:\n{}{}", line, outcome.status, outcome.out, outcome.err));
}

nlohmann::json Workplace::run(const std::string& line) const {
  return nlohmann::json::parse(succeed(*this, line + " --json"));
}

void Workplace::refuses(const std::string& line, const std::string& message) const {
  const Outcome outcome = shell(*this, line);
  CAPTURE(line);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(message));
}

TextColumns columns_of(const std::string& csv) {
  std::istringstream lines(csv);
  std::vector<std::string> header;
  TextColumns columns;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line + ",");
    std::vector<std::string> cells;
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    if (header.empty()) {
      header = cells;
      continue;
    }
    if (cells.size() != header.size()) throw std::runtime_error("a ragged line: " + line);
    for (std::size_t j = 0; j < cells.size(); ++j) columns[header[j]].push_back(cells[j]);
  }
  return columns;
}

std::vector<double> numbers_of(const std::vector<std::string>& cells) {
  std::vector<double> numbers;
  numbers.reserve(cells.size());
  for (const auto& cell : cells) numbers.push_back(cell.empty() ? std::nan("") : std::stod(cell));
  return numbers;
}

std::string patients_csv(int rows, std::uint64_t seed) {
  constexpr std::array regions{"north", "south", "west"};
  constexpr std::array propensities{0.7, 0.5, 0.3};
  Random random(seed);
  std::string csv = "id,age,dose,region,diagnosed,y\n";
  for (int row = 1; row <= rows; ++row) {
    const double age = random.normal();
    const double dose = random.normal();
    const auto region = random.below(regions.size());
    const bool y = random.bernoulli(sigmoid(3 * age + 2 * dose - 1));
    const bool s = random.bernoulli(propensities[region]) && y;
    csv += fmt::format("{:06},{:.1f},{},{},{:d},{:d}\n", row, 50 + 12 * age,
                       row % 17 == 0 ? "" : fmt::format("{:.2f}", 5 + dose), regions[region], s, y);
  }
  return csv;
}

}  // namespace propense::testing
