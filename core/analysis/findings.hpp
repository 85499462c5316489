// All that takes more than a fit's own scores.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/bias_test.hpp"
#include "analysis/groups.hpp"
#include "analysis/prevalence.hpp"

namespace propense::analysis {

struct Findings {
  struct Range {
    Interval ends;
    std::string low, high;  // the reading that gives each end
  };

  std::optional<Reading> own{};
  std::vector<Reading> readings{};  // the fit's own first, if it has one
  std::optional<Range> range{};
  std::optional<BiasTest> bias_test{};
  std::vector<GroupFigures> groups{};
  std::vector<Driver> drivers{};
  std::vector<std::string> warnings{};
};

// A part that fails is left out, with a warning. Never reads the true classes.
Findings investigate(runtime::Engine& engine, const pipeline::Fit& fit);

}  // namespace propense::analysis
