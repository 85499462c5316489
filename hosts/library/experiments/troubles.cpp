#include "experiments/troubles.hpp"

#include <nlohmann/json.hpp>

namespace propense::experiments {
namespace {

std::string without_numbers(const Notice& notice) {
  nlohmann::json stored = notice.stored();
  for (auto& value : stored["values"]) {
    if (value.is_number()) value = nullptr;
  }
  // A component's own message has its numbers in its text.
  std::string shape = stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::erase_if(shape, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == '-'; });
  return shape;
}

}  // namespace

Notice Trouble::placed(const Plan& plan) const {
  if (cells.empty()) return example;
  const auto [data, labels, method] = cells[0]->names_in(plan);
  const char* of_one = is_failure ? "one_cell_failed" : "one_cell_warned";
  const char* of_many = is_failure ? "cells_failed" : "cells_warned";
  const Notice where(cells.size() == 1 ? of_one : of_many,
                     {{"cells", std::ssize(cells)},
                      {"method", method},
                      {"data", data},
                      {"labels", labels},
                      {"repeat", cells[0]->problem.repeat + 1}});
  return example.within(where.text());
}

std::vector<Trouble> troubles_of(const Plan& plan, std::span<const Cell> cells) {
  std::vector<Trouble> troubles;
  for (const Notice& warning : plan.warnings) troubles.push_back({warning});
  for (const Metric& metric : plan.metrics) {
    const auto has_it = [&](const Cell& cell) {
      return cell.outcome->values.contains(metric.name);
    };
    if (plan.lists_metrics && std::ranges::none_of(cells, has_it))
      troubles.push_back({{"absent_metric", {{"metric", Notice::Name{metric.name}}}}});
  }
  std::map<std::string, std::size_t> places;
  const auto add = [&](const Cell& cell, const Notice& notice, bool is_failure) {
    const auto [place, is_new] = places.try_emplace(without_numbers(notice), troubles.size());
    if (is_new) troubles.push_back({notice, is_failure});
    auto& own = troubles[place->second].cells;
    if (own.empty() || own.back() != &cell) own.push_back(&cell);
  };
  for (const Cell& cell : cells) {
    for (const Notice& warning : cell.outcome->warnings) add(cell, warning, false);
  }
  for (const Cell& cell : cells) {
    const std::string& failure = cell.outcome->failure;
    if (!failure.empty()) add(cell, {"cell_failure", {{"cause", Notice::Detail{failure}}}}, true);
  }
  return troubles;
}

}  // namespace propense::experiments
