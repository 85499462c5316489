// Experiments: data sets x labels x methods x repeats, from a YAML file with an `experiment` key.
// One method on one repeat is a cell. Finished cells are kept in the output folder, and are reused
// for as long as the settings, data and libraries behind them stay the same.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "propense/client.hpp"

namespace propense {

// Runs the cells that `folder` lacks, on the session's threads, and writes results.csv, .md, .tex,
// .html and .json there. Returns the last of these. A cell that fails does not stop the others.
PROPENSE_EXPORT std::string run_experiment(const Session& session, const Pipeline& settings,
                                           const std::filesystem::path& folder);

// The same in steps, for a program that spreads cells over processes. Each makes an Experiment
// from the same settings and calls compute(); one of them also calls the rest. compute() and keep()
// may be called from several threads at once.
class PROPENSE_EXPORT Experiment {
 public:
  // Checks the settings and reads the data.
  Experiment(const Session& session, const Pipeline& settings);

  // Chooses the output folder, and returns the cells that it lacks.
  std::vector<std::int64_t> resume(const std::filesystem::path& folder);
  // Returns the cell's record, for keep() to take. Touches no file.
  std::string compute(std::int64_t cell);
  // Throws InputError for a record that came from other settings, data or libraries.
  void keep(std::int64_t cell, const std::string& record);
  // Computes the cells that are still missing, and ends as run_experiment does.
  std::string finish();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Copies the table in `data.file` to `output` ("-" is standard output), with the columns `s` and
// `true_propensity` that the generator in `labels` makes from the column `data.truth`.
// Returns JSON: `rows`, `positives`, `labeled` and `warnings`.
PROPENSE_EXPORT std::string simulate_file(const Session& session, const Pipeline& settings,
                                          const std::filesystem::path& output);

}  // namespace propense
