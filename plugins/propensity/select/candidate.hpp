#pragma once

#include <optional>

#include "propense/plugin.hpp"

namespace propense::selection {

// A whole method, as a pipeline has it: an estimator, a learner, or the one and then the other.
struct Candidate {
  std::optional<Child<PropensityEstimator>> estimator{};
  std::optional<Child<Learner>> learner{};

  bool can(const char* capability) const;
  // Each stage is given only what it has declared.
  void fit(const FitInput& data);
  arma::vec class_posterior(const Features& x) const;
  void state(Archive& archive);
};

}  // namespace propense::selection
