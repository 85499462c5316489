#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "fitting/calibration.hpp"
#include "fitting/pipeline_spec.hpp"
#include "tables/encoder.hpp"

namespace propense::fitting {

// All that scoring a new table needs, and all that a model file holds.
struct Model {
  PipelineSpec spec;
  tables::Encoder encoder;
  Method method;
  double prevalence = 0;                     // of the training rows
  std::optional<Calibration> calibration{};  // if any rows were verified

  // Adds what the components say of these rows to `warnings`.
  Prediction predict(const runtime::Matrix& x, std::set<std::string>& warnings) const;

  std::string to_bytes() const;
  // Components are found by name in the engine's registry; the bytes never name a library.
  static Model from_bytes(runtime::Engine& engine, std::string_view bytes,
                          const std::string& source);
  static Model load(runtime::Engine& engine, const std::filesystem::path& file);
};

}  // namespace propense::fitting
