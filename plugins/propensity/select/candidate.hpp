#pragma once

#include <optional>

#include "propense/plugin.hpp"

namespace propense::selection {

// A whole method, as a pipeline has it: an estimator, a learner, or the one and then the other.
struct Candidate {
  std::optional<Child<PropensityEstimator>> estimator{};
  std::optional<Child<Learner>> learner{};

  bool can(const char* capability) const {
    return (estimator && estimator->can(capability)) || (learner && learner->can(capability));
  }

  // Each stage is given only what it has declared.
  void fit(FitInput data) {
    if (estimator) estimator->fit(data);
    if (!learner) return;
    if (estimator && learner->can(can::needs_propensity)) {
      data.propensity = estimator->can(can::out_of_sample) ? estimator->out_of_sample(data)
                                                           : estimator->propensity(data.x);
    }
    learner->fit(data);
  }

  arma::vec class_posterior(const Features& x) const {
    return learner ? learner->predict(x) : estimator.value().class_posterior(x);
  }

  void state(Archive& archive) {
    const auto stage_state = [&](const std::string& key, auto& stage) {
      bool is_present = stage.has_value();
      archive("has_" + key, is_present);
      if (!is_present) return stage.reset();
      archive(key, stage ? *stage : stage.emplace());
    };
    stage_state("estimator", estimator);
    stage_state("learner", learner);
    archive.require(estimator || learner, "it has chosen no candidate");
  }
};

}  // namespace propense::selection
