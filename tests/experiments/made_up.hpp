// An experiment whose outcomes are given, and not fitted.
#pragma once

#include "experiments/results_view.hpp"

namespace propense::experiments {

using Values = std::vector<double>;
inline constexpr double fails = -1;

// One kind of labels, and for each data set and method the accuracy of each repeat.
struct MadeUp {
  MadeUp(const std::vector<std::string>& methods,
         const std::vector<std::vector<Values>>& accuracy) {
    for (const char* name : {"accuracy", "prior_error"})
      plan.metrics.push_back(*std::ranges::find(built_in_metrics(), name, &Metric::name));
    plan.labels.push_back({{"made", "made"}});
    for (const auto& name : methods)
      plan.methods.push_back({.title = {name}, .sees_truth = name == "truth"});
    for (std::size_t data = 0; data < accuracy.size(); ++data) {
      plan.data.push_back({{"set" + std::to_string(data)}});
      for (std::size_t method = 0; method < methods.size(); ++method) {
        std::int64_t repeat = 0;
        for (const double value : accuracy[data][method]) {
          cells.push_back(
              {{data, 0, repeat++},
               method,
               value == fails ? Outcome{.failure = "broke"} : Outcome{{{"accuracy", value}}}});
        }
      }
    }
    tables = compare(plan, cells);
  }

  Results results() const { return {plan, cells}; }

  Plan plan;
  std::vector<Cell> cells;
  std::vector<Comparison> tables;
};

}  // namespace propense::experiments
