#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/config.hpp"

namespace propense::inference {

// configs/analysis.yaml. Methods stay unresolved, since a missing library costs only its own part.
struct Settings {
  struct Assumption {
    std::string name;
    std::string meaning;
    bool needs_roles = false;
    runtime::Config method;
  };

  std::int64_t rows = 0;
  std::int64_t resamples = 0;
  std::int64_t resample_rows = 0;
  std::vector<Assumption> assumptions{};
  runtime::Config label_model{};
  runtime::Config constant{}, constant_with_roles{}, free_with_roles{};

  // With a pipeline's `analysis` section, which may be null, laid over the file.
  static Settings load(const runtime::Config& changes);
};

}  // namespace propense::inference
