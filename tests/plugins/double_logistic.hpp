// Data whose class and propensity are both logistic, and estimators that are told columns' roles.
#pragma once

#include "support/components.hpp"
#include "support/samples.hpp"

namespace propense::testing {

inline double true_class(std::span<const double> x) {
  return sigmoid(2.5 * x[0] - 1.5 * x[1] + 0.3);
}
inline double true_propensity(std::span<const double> x) { return sigmoid(x[2] - 0.5 * x[1]); }

inline Simulation double_logistic(std::int64_t rows, std::uint64_t seed = 1) {
  return simulate(rows, 3, true_class, true_propensity, seed);
}

// The roles of the reference outputs.
inline fitting::Evidence reference_roles() {
  return {.labels = reference().s, .class_columns = {0, 1, 2}, .propensity_columns = {2, 3}};
}

inline std::unique_ptr<runtime::Instance> estimator(const std::string& yaml,
                                                    const runtime::Matrix& x,
                                                    const fitting::Evidence& evidence) {
  auto instance = component(yaml);
  const auto view = x.view();
  auto input = runtime::fit_input(view, evidence.labels);
  input.class_columns = evidence.class_columns.data();
  input.class_column_count = std::ssize(evidence.class_columns);
  input.propensity_columns = evidence.propensity_columns.data();
  input.propensity_column_count = std::ssize(evidence.propensity_columns);
  input.prevalence = evidence.prevalence.value_or(0);
  instance->fit(input);
  return instance;
}

}  // namespace propense::testing
