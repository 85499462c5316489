#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "pipeline/model.hpp"
#include "table/dataset.hpp"

namespace propense::pipeline {

// A model together with the rows that it learned from.
struct Fit {
  table::Dataset data;
  runtime::Matrix x;
  runtime::Evidence evidence;
  Model model;
  runtime::Prediction scores;  // of the training rows
  std::vector<std::string> warnings;
  double encode_seconds = 0;
  double fit_seconds = 0;  // all the fitting and scoring
  // With verified rows. Their own p_hidden in `scores` is their answer.
  std::optional<VerifiedSample> verified{};
};

// `data` has labels, or true classes if the spec has a label generator. The method never sees the
// true classes. With `weights`, each row counts as so many.
Fit fit(runtime::Engine& engine, const PipelineSpec& spec, table::Dataset data,
        const std::vector<double>& weights = {});

struct HiddenLabels {
  std::vector<double> labels;
  std::vector<double> propensity;
};

// Runs a label generator. Throws InputError if it labels no row.
HiddenLabels hide_labels(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> generator,
                         const runtime::Matrix& x, const std::vector<double>& truth,
                         std::uint64_t seed, std::vector<std::string>& warnings);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace propense::pipeline
