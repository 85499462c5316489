#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "fitting/method.hpp"
#include "statistics/intervals.hpp"
#include "tables/data_spec.hpp"

namespace propense::fitting {

inline constexpr std::int64_t config_version = 1;
inline constexpr std::int64_t default_top = 1000;

// A whole pipeline, checked and with nothing left to defaults.
struct PipelineSpec {
  std::uint64_t seed = 0;
  tables::DataSpec data{};
  std::optional<statistics::Interval> prevalence{};  // with equal ends if one figure was given
  std::optional<double> label_frequency{};
  std::filesystem::path positives{};
  std::vector<std::filesystem::path> verified_sheets{};
  std::shared_ptr<const runtime::Spec> labels{};  // hides labels of the truth column
  MethodSpec method{};
  bool report = true;
  bool report_rows = true;                  // whether the page may show single rows
  std::int64_t top = default_top;           // the rows of hidden.csv
  std::optional<double> memory{};           // in bytes
  std::optional<std::int64_t> most_rows{};  // of a sample; no key, as only frames in parts set it
  runtime::Config analysis{};               // as given: the layer above reads it
  runtime::Config review{};                 // as given, since its defaults depend on a round's goal

  bool gives_level() const { return prevalence || label_frequency; }

  // Touches no data file.
  static PipelineSpec resolve(const runtime::Registry& registry, const runtime::Config& config);
  runtime::Config to_config() const;
};

// Refuses, by name, a method that cannot honour a survey's weights.
void require_weights(const MethodSpec& method);

// The value of the setting at `path`. Throws InputError unless it lies within these ends.
std::int64_t whole_number(const runtime::Config& given, std::string_view path, std::int64_t least,
                          std::optional<std::int64_t> most = {});

// Checks a file's `version`, and returns its `seed`.
std::uint64_t version_checked_seed(const runtime::Config& config);

// The data file that `entry` names: relative to the pipeline's file if the entry stands there, else
// to the working directory; then to PROPENSE_DATA. Returns an absolute path, or "-" for standard
// input.
std::filesystem::path locate_data(const std::filesystem::path& file, const runtime::Config& entry,
                                  const std::filesystem::path& pipeline_file);

}  // namespace propense::fitting
