#include "experiment_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "terminal.hpp"

namespace propense::cli {

int report_experiment(const std::string& results, const std::string& folder, Shown shown) {
  const auto summary = nlohmann::json::parse(results);
  const double cells = summary.at("cells");
  const auto failed = static_cast<double>(summary.at("failures").size());
  print_warnings(summary);
  if (shown == Shown::json) print(results);
  if (shown == Shown::tables) {
    print(fmt::format("{}\nCells: {}, of which {} reused and {} failed. All results are in {}\n",
                      summary.at("overview").get<std::string>(), with_thousands(cells),
                      with_thousands(summary.at("reused")), with_thousands(failed), folder));
  }
  if (failed < cells) return 0;
  print_error("every cell failed");
  return 1;
}

}  // namespace propense::cli
