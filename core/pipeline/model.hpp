#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pipeline/calibration.hpp"
#include "pipeline/pipeline_spec.hpp"
#include "table/encoder.hpp"

namespace propense::pipeline {

// All that scoring a new table needs, and all that a model file holds.
struct Model {
  PipelineSpec spec;
  table::Encoder encoder;
  runtime::Method method;
  double prevalence = 0;                     // of the training rows
  std::optional<Calibration> calibration{};  // if any rows were verified

  runtime::Prediction predict(const runtime::Matrix& x) const;

  std::string to_bytes() const;
  // Components are found by name in the engine's registry; the bytes never name a library.
  static Model from_bytes(runtime::Engine& engine, std::string_view bytes,
                          const std::string& source);
  static Model load(runtime::Engine& engine, const std::filesystem::path& file);
};

}  // namespace propense::pipeline
