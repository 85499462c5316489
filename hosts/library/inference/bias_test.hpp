// Tests of the hypothesis that every positive is as likely to be labeled as any other.
#pragma once

#include <span>
#include <string>

#include "inference/refits.hpp"

namespace propense::inference {

struct BiasTest {
  std::string name;  // likelihood_ratio or checked_rows
  double statistic = 0;
  int degrees_of_freedom = 0;
  double p_value = 1;

  struct Column {
    std::string name;
    double p_value = 1;  // allowing for the number of columns
    std::string missed;  // which positives are labeled less often: "higher age", "insured=no"
  };
  std::vector<Column> columns{};  // that checked rows show to bear on labeling

  // Only such a test can speak against a bias.
  bool is_direct() const { return name == "checked_rows"; }
};

// Compares the labeled positives with the hidden ones that random checks found. Empty if those are
// too few.
std::optional<BiasTest> test_on_checked_rows(const fitting::Fit& fit);

// Compares two fits with column roles, of which only `free` lets the propensity vary.
BiasTest likelihood_ratio_test(const Sample& sample, const fitting::Prediction& constant,
                               const fitting::Prediction& free);

}  // namespace propense::inference
