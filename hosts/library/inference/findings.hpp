// All that takes more than a fit's own scores.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inference/bias_test.hpp"
#include "inference/drivers.hpp"
#include "inference/group_figures.hpp"
#include "inference/holes.hpp"
#include "inference/prevalence.hpp"
#include "notices/notice.hpp"

namespace propense::inference {

struct Findings {
  struct Range {
    statistics::Interval ends;
    statistics::Interval hidden;
    std::string low{}, high{};  // the reading that gives each end
  };

  std::optional<Reading> own{};
  std::vector<Reading> readings{};  // the fit's own first, if it has one
  std::optional<Range> range{};
  // Whether the labels or the checks support one likeliest count. If not, only ranges are shown.
  bool has_own_count = true;
  std::vector<Hole> holes{};
  std::optional<BiasTest> bias_test{};
  Counts counts{};
  std::vector<GroupFigures> groups{};
  std::vector<Driver> drivers{};
  Notices warnings{};
  Notices doubts{};  // of the labels alone; checks lift them, so they are never stored
};

bool has_own_count(const fitting::Fit& fit);

// A part that fails is left out, with a warning. Never reads the true classes.
Findings investigate(runtime::Engine& engine, const fitting::Fit& fit);

// The same without further fits: what the labels alone say is taken from `earlier`.
Findings update(runtime::Engine& engine, const fitting::Fit& fit, Findings earlier);

// Rows that no draw reached keep the range that the labels alone give.
void allow_for_unreached(fitting::Fit& fit, const Findings& findings);

}  // namespace propense::inference
