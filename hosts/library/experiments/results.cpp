#include "experiments/results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "experiments/caveats.hpp"
#include "experiments/page.hpp"
#include "experiments/table_formats.hpp"
#include "experiments/table_view.hpp"
#include "tables/csv_output.hpp"

namespace propense::experiments {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;
constexpr const char* predictions_file = "predictions.csv";

struct Names {
  const std::string &data, &labels, &method;
};

Names names_of(const Plan& plan, const Cell& cell) {
  return {plan.data[cell.problem.data].title.name, plan.labels[cell.problem.labels].title.name,
          plan.methods[cell.method].title.name};
}

// The first four cells of a line of CSV.
std::string place_of(const Plan& plan, const Cell& cell) {
  const auto [data, labels, method] = names_of(plan, cell);
  std::string place;
  for (const std::string* name : {&data, &labels, &method}) {
    tables::append_cell(place, *name);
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
    for (const Metric* metric : runner.plan().metrics) {
      const auto found = cell.outcome->values.find(metric->name);
      if (found == cell.outcome->values.end()) continue;
      text += fmt::format("{},{},{}\n", place, metric->name, found->second);
    }
  }
  return text;
}

// Gathers the notices that differ only in their numbers, so that thousands become a few.
class Tally {
 public:
  Tally(const char* code_for_one, const char* code_for_many)
      : for_one_(code_for_one), for_many_(code_for_many) {}

  void add(const Cell& cell, const Notice& notice) {
    nlohmann::json stored = notice.stored();
    for (auto& value : stored["values"]) {
      if (value.is_number()) value = nullptr;
    }
    // A component's own message has its numbers in its text.
    std::string shape = stored.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::erase_if(shape, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; });
    const auto [place, is_new] = places_.try_emplace(shape, kinds_.size());
    if (is_new) kinds_.push_back({notice});
    Kind& kind = kinds_[place->second];
    if (kind.cells.empty() || kind.cells.back() != &cell) kind.cells.push_back(&cell);
  }

  Notices notices(const Plan& plan) const {
    Notices gathered;
    for (const Kind& kind : kinds_) {
      const auto [data, labels, method] = names_of(plan, *kind.cells[0]);
      const Notice where(kind.cells.size() == 1 ? for_one_ : for_many_,
                         {{"cells", std::ssize(kind.cells)},
                          {"method", method},
                          {"data", data},
                          {"labels", labels},
                          {"repeat", kind.cells[0]->problem.repeat + 1}});
      gathered.push_back(kind.example.within(where.text()));
    }
    return gathered;
  }

  void add_to(std::vector<Trouble>& troubles, const Plan& plan, bool is_failure) const {
    for (const auto& [example, cells] : kinds_) {
      Trouble& trouble = troubles.emplace_back(Trouble{example.text(), is_failure, cells.size()});
      for (const Cell* cell : cells) {
        const auto [data, labels, method] = names_of(plan, *cell);
        trouble.methods.insert(method);
        trouble.data.insert(data);
      }
    }
  }

 private:
  struct Kind {
    Notice example;
    std::vector<const Cell*> cells{};
  };

  const char *for_one_, *for_many_;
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
    list.push_back({{"metric", table.metric->name},
                    {"labels", table.labels.name},
                    {"settings", table.settings},
                    {"methods", table.methods},
                    {"rows", rows},
                    {"overall", overall},
                    {"higher_is_better", table.metric->higher_is_better},
                    {"verdict", verdict_of(table)}});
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
    return !plan.is_headline(*table.metric) || (table.settings == 1 && relatives > longest_shown);
  });
  return terminal_tables(tables, texts_of(caveats_of(plan)));
}

void warn_of_absent_metrics(const Runner& runner, Notices& warnings) {
  if (!runner.plan().lists_metrics) return;
  for (const Metric* metric : runner.plan().metrics) {
    const auto has_it = [&](const Cell& cell) {
      return cell.outcome->values.contains(metric->name);
    };
    if (std::ranges::any_of(runner.cells(), has_it)) continue;
    warnings.push_back({"absent_metric", {{"metric", Notice::Name{metric->name}}}});
  }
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
  Tally failed("one_cell_failed", "cells_failed");
  Tally warned("one_cell_warned", "cells_warned");
  Json failures = Json::array();
  for (const Cell& cell : runner.cells()) {
    if (!cell.outcome) throw std::logic_error("the experiment has cells that were not computed");
    for (const auto& warning : cell.outcome->warnings) warned.add(cell, warning);
    if (cell.outcome->failure.empty()) continue;
    failed.add(cell, {"cell_failure", {{"cause", Notice::Detail{cell.outcome->failure}}}});
    const auto [data, labels, method] = names_of(plan, cell);
    failures.push_back({{"data", data},
                        {"labels", labels},
                        {"method", method},
                        {"repeat", cell.problem.repeat + 1},
                        {"reason", cell.outcome->failure}});
  }
  const Notices of_failures = failed.notices(plan);
  const auto notes = texts_of(of_failures);
  const auto caveats = texts_of(caveats_of(plan));
  auto warnings = plan.warnings;
  warn_of_absent_metrics(runner, warnings);
  std::vector<Trouble> troubles;
  failed.add_to(troubles, plan, true);
  for (const Notice& notice : warnings) troubles.push_back({notice.text()});
  warned.add_to(troubles, plan, false);
  std::ranges::move(warned.notices(plan), std::back_inserter(warnings));
  std::ranges::copy(of_failures, std::back_inserter(warnings));

  const auto tables = compare(plan, runner.cells());
  Json summary = {{"format", results_format},
                  {"cells", runner.cells().size()},
                  {"reused", reused},
                  {"failures", failures},
                  {"caveats", caveats},
                  {"overview", overview(plan, tables)},
                  {"tables", tables_json(tables)}};
  add_notices(summary, warnings);
  std::string text = summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  out.add("results.csv").write(results_csv(runner));
  out.add("results.md").write(markdown_tables(tables, notes, caveats));
  out.add("results.tex").write(latex_tables(tables, notes, caveats));
  if (plan.report)
    out.add("results.html").write(results_page(plan, tables, troubles, runner.cells()));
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
