// What every format tells of an experiment: its tables, and who won.
#pragma once

#include <nlohmann/json.hpp>

#include "experiments/comparison.hpp"
#include "experiments/troubles.hpp"
#include "report/templates.hpp"

namespace propense::experiments {

using report::View;

// All that the result files are written from, once every cell has an outcome.
struct Results {
  Results(const Plan& planned, std::span<const Cell> finished);

  const Plan& plan;
  std::span<const Cell> cells;
  std::vector<Comparison> tables = compare(plan, cells);
  std::vector<Trouble> troubles = troubles_of(plan, cells);
  // The `legend`, the `caveats`, the `notes` that tell of failures, and each of the `tables`.
  View view;
};

View view_of(const Metric& metric);

// "0.712 ± 0.013 (1 failed)"
std::string estimate_text(const Comparison::Entry& entry);
std::string rank_text(const Comparison::Entry& entry);

// Who won in one of the view's tables, and whether that could be chance, as plain text.
std::string verdict_of(const View& table);

}  // namespace propense::experiments
