#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "fitting/model.hpp"
#include "fitting/study.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

// A model together with the rows that it learned from.
struct Fit {
  tables::Dataset data;
  runtime::Matrix x;
  Study study;
  Evidence evidence;
  Model model;
  Prediction scores;  // of the training rows
  std::vector<std::string> warnings;
  Level level{};
  double encode_seconds = 0;
  double fit_seconds = 0;  // all the fitting and scoring
  // With verified rows. Their own p_hidden in `scores` is their answer.
  std::optional<VerifiedSample> verified{};
};

// `data` has labels, or true classes if the spec has a label generator. The method never sees the
// true classes.
Fit fit(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset data);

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

}  // namespace propense::fitting
