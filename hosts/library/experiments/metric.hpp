#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace propense::experiments {

struct Metric {
  // What the experiment must know to measure it.
  enum class Needs : std::uint8_t { nothing, classes, propensity, reference, review };
  using Columns = std::map<std::string, std::vector<double>>;

  std::string name, title, meaning;
  Needs needs = Needs::nothing;
  bool higher_is_better = false;
  // Only a metric of the program that runs the experiment has these. See propense_metric.
  std::function<double(Columns)> own_measure{};
  std::string revision{};
};

const std::vector<Metric>& built_in_metrics();

}  // namespace propense::experiments
