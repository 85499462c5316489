// Fits of any method to a fit's own rows. Their sizes follow from the settings and the table's
// shape, never from the clock, so every run gives the same figures.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fitting/fit.hpp"
#include "inference/settings.hpp"
#include "notices/notice.hpp"

namespace propense::inference {

// Some of the rows, with the column roles. Nobody's answer and no given share is known of them.
struct Sample {
  std::vector<std::int64_t> rows;
  runtime::Matrix x;
  fitting::Evidence evidence;
  double design_effect = 1;  // how far the evidence's weights overstate what the rows can show
};

struct Refit {
  std::vector<std::int64_t> rows;
  fitting::Prediction scores;              // of those rows
  fitting::Level level{};                  // of those rows
  std::optional<double> standard_error{};  // of its prevalence
  Notices warnings{};                      // none for the fit's own method, which has given them
};

// Fits to random subsets of one size, drawn without replacement: a bootstrap's repeated rows would
// leak between the folds of a method that cross-fits.
struct Resamples {
  std::vector<Refit> fits{};
  double scale = 0;  // from their standard deviation to that of one fit on all the rows
};

class Refitter {
 public:
  // Keeps references to all three.
  Refitter(runtime::Engine& engine, const fitting::Fit& fit, const Settings& settings);

  // All rows, unless the table is large.
  const Sample& sample() const { return sample_; }

  runtime::ThreadPool& pool() const { return engine_.pool(); }

  fitting::MethodSpec resolve(const runtime::Config& method) const;
  // Whether the fit is that method's, with nothing but labels and roles to go on.
  bool is_own(const fitting::MethodSpec& method) const;

  // On the sample. Each method is fitted once.
  const Refit& refit(const fitting::MethodSpec& method);
  // Learns from neither the table's flagged rows nor these encoded columns, which ascend. Scores
  // all of the sample.
  Refit refit_without(const fitting::MethodSpec& method, const std::vector<bool>& is_left_out,
                      std::span<const std::int64_t> columns) const;
  // `rows` is the size of the fit whose error is sought.
  Resamples resample(const fitting::MethodSpec& method, std::int64_t rows);

  Notices warnings;

 private:
  std::int64_t affordable_rows(std::int64_t wanted) const;
  Sample draw(std::int64_t count, std::uint64_t seed) const;
  fitting::Evidence evidence_for(const fitting::StudyDesign& design,
                                 const fitting::MethodSpec& method) const;
  Refit fit_on(const Sample& sample, const fitting::MethodSpec& method, std::uint64_t seed) const;
  Refit scored(const Sample& sample, const fitting::Method& model) const;

  runtime::Engine& engine_;
  const fitting::Fit& fit_;
  const Settings& settings_;
  double design_effect_ = fit_.design.cluster_effect() * fit_.design.copy_effect();
  Sample sample_;
  std::map<std::string, Refit> done_;
};

}  // namespace propense::inference
