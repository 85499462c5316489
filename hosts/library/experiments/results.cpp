#include "experiments/results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "experiments/page.hpp"
#include "experiments/table_formats.hpp"
#include "tables/csv_output.hpp"

namespace propense::experiments {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;
constexpr const char* predictions_file = "predictions.csv";

// The first four cells of a line of CSV.
std::string place_of(const Plan& plan, const Cell& cell) {
  std::string place;
  for (const std::string& name : cell.names_in(plan)) {
    tables::append_cell(place, name);
    place += ',';
  }
  return place + std::to_string(cell.problem.repeat + 1);
}

std::string predictions_header() {
  return fmt::format("data,labels,method,repeat,{}\n", prediction_columns);
}

void write_predictions(const Runner& runner, runtime::AtomicFile& file) {
  file.write(predictions_header());
  for (const Cell& cell : runner.cells()) {
    if (!cell.outcome->failure.empty()) continue;
    const std::string place = place_of(runner.plan(), cell);
    std::istringstream lines(runner.predictions_of(cell));
    std::string text;
    for (std::string line; std::getline(lines, line);) text += fmt::format("{},{}\n", place, line);
    file.write(text);
  }
}

std::string results_csv(const Runner& runner) {
  std::string text = "data,labels,method,repeat,metric,value\n";
  for (const Cell& cell : runner.cells()) {
    const std::string place = place_of(runner.plan(), cell);
    if (!cell.outcome->failure.empty()) text += place + ",failed,1\n";
    for (const Metric& metric : runner.plan().metrics) {
      const auto found = cell.outcome->values.find(metric.name);
      if (found == cell.outcome->values.end()) continue;
      text += fmt::format("{},{},{}\n", place, metric.name, found->second);
    }
  }
  return text;
}

Json failures_json(const Results& results) {
  Json list = Json::array();
  for (const Cell& cell : results.cells) {
    if (cell.outcome->failure.empty()) continue;
    const auto [data, labels, method] = cell.names_in(results.plan);
    list.push_back({{"data", data},
                    {"labels", labels},
                    {"method", method},
                    {"repeat", cell.problem.repeat + 1},
                    {"reason", cell.outcome->failure}});
  }
  return list;
}

const char* standing_name(Standing standing) {
  constexpr std::array names{"unranked", "best", "worse", "undecided", "too_few", "failed"};
  return names.at(static_cast<std::size_t>(standing));
}

Json entries_json(const std::vector<Comparison::Entry>& entries) {
  Json list = Json::array();
  for (const auto& entry : entries) {
    list.push_back({{"mean", entry.mean},
                    {"standard_error", entry.standard_error},
                    {"rank", entry.rank},
                    {"p_value", entry.p_value},
                    {"failed", entry.failed},
                    {"standing", standing_name(entry.standing)}});
  }
  return list;
}

Json tables_json(const Results& results) {
  Json list = Json::array();
  for (const Comparison& table : results.tables) {
    Json rows = Json::array();
    for (const auto& row : table.rows) {
      rows.push_back({{"data", row.name}, {"entries", entries_json(row.entries)}});
    }
    Json overall = entries_json(table.overall);
    for (std::size_t k = 0; k < overall.size(); ++k)
      overall[k]["p_values"] = table.overall[k].p_values;
    list.push_back({{"metric", table.metric->name},
                    {"labels", table.labels.name},
                    {"settings", table.settings},
                    {"methods", table.methods},
                    {"rows", rows},
                    {"overall", overall},
                    {"higher_is_better", table.metric->higher_is_better},
                    {"verdict", verdict_of(results.view["tables"][list.size()])}});
  }
  return list;
}

}  // namespace

std::vector<std::string> result_files(const Plan& plan) {
  std::vector<std::string> names{"results.csv", "results.md", "results.tex", "results.json",
                                 "results.html"};
  if (plan.keeps_predictions) names.emplace_back(predictions_file);
  return names;
}

std::string write_results(const Runner& runner, std::int64_t reused, runtime::OutputFolder& out) {
  const Plan& plan = runner.plan();
  const Results results(plan, runner.cells());
  Json summary = {{"format", results_format},
                  {"cells", runner.cells().size()},
                  {"reused", reused},
                  {"failures", failures_json(results)},
                  {"caveats", results.view["caveats"]},
                  {"overview", terminal_tables(results)},
                  {"tables", tables_json(results)}};
  Notices notices;
  for (const Trouble& trouble : results.troubles) notices.push_back(trouble.placed(plan));
  add_notices(summary, notices);
  std::string text = summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  out.add("results.csv").write(results_csv(runner));
  out.add("results.md").write(markdown_tables(results));
  out.add("results.tex").write(latex_tables(results));
  if (plan.report) out.add("results.html").write(results_page(results));
  if (plan.keeps_predictions) write_predictions(runner, out.add(predictions_file));
  out.add("results.json").write(text);
  return text;
}

void remove_old_predictions(const Plan& plan, const std::filesystem::path& folder) {
  const auto file = folder / predictions_file;
  const std::string header = predictions_header();
  std::error_code absent;
  const auto is_file = [&](const auto& input) {
    return std::filesystem::equivalent(file, input, absent);
  };
  if (plan.keeps_predictions || !std::filesystem::is_regular_file(file, absent) ||
      std::ranges::any_of(plan.inputs, is_file)) {
    return;
  }
  if (runtime::read_file(file, header.size()) == header) std::filesystem::remove(file);
}

}  // namespace propense::experiments
