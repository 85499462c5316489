#include "experiments/results.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "experiments/page.hpp"
#include "experiments/table_formats.hpp"
#include "experiments/verdict.hpp"
#include "runtime/text.hpp"
#include "tables/csv_output.hpp"

namespace propense::experiments {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;

struct Names {
  const std::string &data, &labels, &method;
};

Names names_of(const Plan& plan, const Cell& cell) {
  return {plan.data[cell.problem.data].title.name, plan.labels[cell.problem.labels].title.name,
          plan.methods[cell.method].title.name};
}

std::string results_csv(const Runner& runner) {
  std::string text = "data,labels,method,repeat,metric,value\n";
  for (const Cell& cell : runner.cells()) {
    const auto [data, labels, method] = names_of(runner.plan(), cell);
    std::string place;
    for (const std::string* name : {&data, &labels, &method}) {
      tables::append_cell(place, *name);
      place += ',';
    }
    place += std::to_string(cell.problem.repeat + 1);
    if (!cell.outcome->failure.empty()) text += place + ",failed,1\n";
    for (const Metric& metric : metrics) {
      const auto found = cell.outcome->values.find(metric.name);
      if (found == cell.outcome->values.end()) continue;
      text += fmt::format("{},{},{}\n", place, metric.name, found->second);
    }
  }
  return text;
}

// Gathers the messages that differ only in their numbers, so that thousands become a few.
class Tally {
 public:
  explicit Tally(const char* verb) : verb_(verb) {}

  void add(const Plan& plan, const Cell& cell, const std::string& message) {
    std::string shape = message;
    std::erase_if(shape, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; });
    const auto [place, is_new] = places_.try_emplace(shape, kinds_.size());
    if (is_new) {
      const auto [data, labels, method] = names_of(plan, cell);
      kinds_.push_back(
          {runtime::printable(fmt::format("{} on {} under {} labels, repeat {}: {}", method, data,
                                          labels, cell.problem.repeat + 1, message))});
    }
    Kind& kind = kinds_[place->second];
    if (std::exchange(kind.latest, &cell) != &cell) ++kind.cells;
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> lines;
    lines.reserve(kinds_.size());
    for (const Kind& kind : kinds_) {
      lines.push_back(kind.cells == 1
                          ? fmt::format("1 cell {}: {}", verb_, kind.example)
                          : fmt::format("{} cells {} like {}", kind.cells, verb_, kind.example));
    }
    return lines;
  }

 private:
  struct Kind {
    std::string example;
    std::int64_t cells = 0;
    const Cell* latest = nullptr;
  };

  const char* verb_;
  std::vector<Kind> kinds_;
  std::map<std::string, std::size_t> places_;
};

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

Json tables_json(const std::vector<Comparison>& tables) {
  Json list = Json::array();
  for (const Comparison& table : tables) {
    Json rows = Json::array();
    for (const auto& row : table.rows) {
      rows.push_back({{"data", row.name}, {"entries", entries_json(row.entries)}});
    }
    Json overall = entries_json(table.overall);
    for (std::size_t k = 0; k < overall.size(); ++k)
      overall[k]["p_values"] = table.overall[k].p_values;
    const Verdict verdict =
        verdict_of(table, [](std::string_view name) { return std::string(name); });
    list.push_back({{"metric", table.metric->name},
                    {"labels", table.labels.name},
                    {"settings", table.settings},
                    {"methods", table.methods},
                    {"rows", rows},
                    {"overall", overall},
                    {"higher_is_better", table.metric->higher_is_better},
                    {"verdict", verdict.winner + " " + verdict.evidence}});
  }
  return list;
}

// What a terminal has room for: the headline metrics, and of a long sweep only the average.
std::string overview(const Plan& plan, std::vector<Comparison> tables) {
  constexpr std::ptrdiff_t longest_shown = 3;
  std::erase_if(tables, [&](const Comparison& table) {
    const auto relatives = std::ranges::count_if(plan.labels, [&](const LabelsEntry& entry) {
      return entry.title.family == table.labels.family;
    });
    return !table.metric->is_headline || (table.settings == 1 && relatives > longest_shown);
  });
  return terminal_tables(tables);
}

}  // namespace

std::string write_results(const Runner& runner, std::int64_t reused, runtime::OutputFolder& out) {
  const Plan& plan = runner.plan();
  Tally failed("failed");
  Tally warned("warned");
  Json failures = Json::array();
  for (const Cell& cell : runner.cells()) {
    if (!cell.outcome) throw std::logic_error("the experiment has cells that were not computed");
    for (const auto& warning : cell.outcome->warnings) warned.add(plan, cell, warning);
    if (cell.outcome->failure.empty()) continue;
    failed.add(plan, cell, cell.outcome->failure);
    const auto [data, labels, method] = names_of(plan, cell);
    failures.push_back({{"data", data},
                        {"labels", labels},
                        {"method", method},
                        {"repeat", cell.problem.repeat + 1},
                        {"reason", cell.outcome->failure}});
  }
  const auto notes = failed.lines();
  auto warnings = plan.warnings;
  std::ranges::move(warned.lines(), std::back_inserter(warnings));
  std::ranges::copy(notes, std::back_inserter(warnings));

  const auto tables = compare(plan, runner.cells());
  const Json summary = {{"format", results_format},
                        {"cells", runner.cells().size()},
                        {"reused", reused},
                        {"failures", failures},
                        {"warnings", warnings},
                        {"overview", overview(plan, tables)},
                        {"tables", tables_json(tables)}};
  std::string text = summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  out.add("results.csv").write(results_csv(runner));
  out.add("results.md").write(markdown_tables(tables, notes));
  out.add("results.tex").write(latex_tables(tables, notes));
  if (plan.report) out.add("results.html").write(results_page(plan, tables, warnings));
  out.add("results.json").write(text);
  return text;
}

}  // namespace propense::experiments
