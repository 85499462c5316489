// How far the scores can be believed as chances, by the checked rows alone.
//
// A row with the log odds z is taken to be positive with the chance ceiling * sigmoid(z + shift). A
// model is most often wrong where it is surest, and where few checks fell, nothing shows that the
// chance goes on rising. So each ceiling is as likely as another until the answers say otherwise.
#pragma once

#include <span>
#include <vector>

#include "statistics/intervals.hpp"

namespace propense::fitting {

class Reliability {
 public:
  // `answers` has 1, 0 or NaN for each score. No score may have seen its own row's answer.
  Reliability(std::span<const double> scores, std::span<const double> answers);

  double ceiling() const;  // its posterior mean
  // A 90% interval for the positives among rows with these scores, each taken with its chance.
  statistics::Interval found_among(std::span<const double> scores,
                                   std::span<const double> chances) const;

 private:
  struct Curve {
    double ceiling, shift, weight;
  };
  std::vector<Curve> curves_;
};

}  // namespace propense::fitting
