// Which columns drive the scores.
#pragma once

#include "fitting/fit.hpp"
#include "inference/grouping.hpp"

namespace propense::inference {

// How far a mean score moves when one column is set to `from` and then to `to`, all else as it is.
struct Driver {
  struct Effect {
    double size = 0;
    std::string from{}, to{};
    std::string vague_from{}, vague_to{};  // see Grouping
  };

  std::string column;
  Effect on_class{};
  std::optional<Effect> on_propensity{};
};

std::vector<Driver> drivers(const fitting::Fit& fit, const std::vector<Grouping>& columns);

}  // namespace propense::inference
