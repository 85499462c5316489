// What is measured of a method's scores, and against what.
#pragma once

#include <optional>

#include "experiments/metric.hpp"
#include "fitting/method.hpp"

namespace propense::experiments {

// What scores are judged against. Each is empty, or has one value a row.
struct Answers {
  using Values = std::vector<double>;

  Values counts{};        // how many of the population the row stands for
  Values classes{};       // NaN where it is not known
  Values class_counts{};  // as `counts`, but the rows of known class stand for the others too
  Values labels{};
  Values label_counts{};  // as `counts`, but a separate sample of positives counts too
  bool labels_are_one_sample = true;
  Values propensity{};                              // the true one
  Values reference{};                               // the p_positive of the reference method
  std::optional<double> propensity_of_negatives{};  // if the generator's formula is not for them
  std::int64_t top = 0;                             // the k of precision_at_k
};

// By name. A metric that does not apply is absent.
std::map<std::string, double> measure(const fitting::Prediction& scores, const Answers& answers);

// Of a metric that is the program's own. NaN where it does not apply.
double measure(const Metric& own, const fitting::Prediction& scores, const Answers& answers);

// Over the positives. NaN if the scores or the answers have no propensity.
double propensity_error(const fitting::Prediction& scores, const Answers& answers);

}  // namespace propense::experiments
