// Verified rows overrule a model: whatever it assumed, p_hidden is refitted to them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fitting/method.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

// The labels show h = y e, and the verified rows p_hidden, without any assumption. The rest
// follows: y = h + (1 - h) p_hidden and e = h / y.
struct Calibration {
  static constexpr std::size_t score_terms = 3;

  // Each gives log odds from an intercept, the log odds of the model's p_hidden and of its h, and
  // then perhaps each encoded column. As they start, they change nothing.
  std::vector<double> of_hidden{0, 1, 0};
  std::vector<double> of_label{0, 0, 1};

  void apply(const runtime::Matrix& x, Prediction& scores) const;
};

// What the verified rows say about the unlabeled rows that nobody checked.
struct VerifiedSample {
  std::int64_t rows = 0;
  std::int64_t positives = 0;
  std::int64_t unchecked = 0;
  double hidden_share = 0;  // of the unchecked rows
  double variance = 0;      // of that share
  std::int64_t labeled = 0;
  double model_prevalence = 0;  // before the correction

  // Of the whole table, if that `share` of the unchecked rows is positive.
  double prevalence(double share) const {
    return (static_cast<double>(labeled + positives) + share * static_cast<double>(unchecked)) /
           static_cast<double>(labeled + rows + unchecked);
  }
};

struct Calibrated {
  std::vector<double> of_hidden;
  VerifiedSample sample;
};

// The unlabeled rows that have an answer. Throws InputError for a labeled row answered with no.
std::vector<std::int64_t> verified_rows(const tables::Dataset& data);

// `scores` are the model's own, and `data` has at least one verified row.
Calibrated calibrate(const tables::Dataset& data, const runtime::Matrix& x,
                     const Prediction& scores, std::vector<std::string>& warnings);

// Calibration::of_label. Not every method's y e is a good h, and some have no e at all.
std::vector<double> calibrate_labels(const std::vector<double>& labels, const runtime::Matrix& x,
                                     const Prediction& scores, std::uint64_t seed);

}  // namespace propense::fitting
