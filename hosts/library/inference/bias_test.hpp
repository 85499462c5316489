// Tests of the hypothesis that every positive is as likely to be labeled as any other.
#pragma once

#include <span>
#include <string>

#include "inference/refits.hpp"

namespace propense::inference {

struct BiasTest {
  std::string name;  // likelihood_ratio or score
  double statistic = 0;
  int degrees_of_freedom = 0;
  double p_value = 1;
};

// Compares two fits with column roles, of which only `free` lets the propensity vary.
BiasTest likelihood_ratio_test(const Sample& sample, const fitting::Prediction& constant,
                               const fitting::Prediction& free);

// Needs no roles, only a fit with a constant propensity and out-of-sample scores.
BiasTest score_test(const Sample& sample, const fitting::Prediction& constant);

}  // namespace propense::inference
