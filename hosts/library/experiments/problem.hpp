#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "experiments/plan.hpp"

namespace propense::experiments {

struct Metric {
  const char* name;
  const char* title;
  bool higher_is_better = false;
  bool is_headline = false;  // shown where there is no room for all
};

inline constexpr auto metrics = std::to_array<Metric>({
    {.name = "accuracy", .title = "Accuracy", .higher_is_better = true, .is_headline = true},
    {.name = "propensity_mae", .title = "Propensity MAE", .is_headline = true},
    {.name = "prior_error", .title = "Prior error", .is_headline = true},
    {.name = "approximation_error", .title = "Approximation error"},
    {.name = "auc", .title = "AUC", .higher_is_better = true},
    {.name = "seconds", .title = "Seconds"},
});

// What became of one method on one problem.
struct Outcome {
  std::map<std::string, double> values{};  // by metric; one that does not apply is absent
  std::vector<std::string> warnings{};
  std::string failure{};  // empty if all went well
};

// Places in a plan's lists.
struct ProblemId {
  std::size_t data = 0;
  std::size_t labels = 0;
  std::int64_t repeat = 0;

  bool operator==(const ProblemId&) const = default;
};

// One split of one data set with one set of labels: what all the methods are given alike.
// Its random numbers depend on the seed, the data set's name, the generator's and the repeat, and
// on nothing else. So the values of a sweep share theirs, and differ only by what was swept.
class Problem {
 public:
  // Neither throws, but for Cancelled: a failure becomes the outcome.
  Problem(runtime::Engine& engine, const Plan& plan, ProblemId id);
  Outcome solve(const MethodEntry& method) const;

  ProblemId id() const { return id_; }

 private:
  void prepare(const Plan& plan);
  fitting::Prediction fit_and_predict(const MethodEntry& method,
                                      std::vector<std::string>& warnings) const;
  std::map<std::string, double> measure(const fitting::Prediction& scores) const;

  runtime::Engine& engine_;
  ProblemId id_;
  std::uint64_t seed_;
  runtime::Matrix train_, test_;
  fitting::Evidence roles_;
  tables::Design design_ = tables::Design::unstated;
  tables::RowFacts train_facts_;
  std::vector<double> test_truth_, test_counts_;
  std::vector<double> test_propensity_, reference_scores_;  // either may be empty
  Outcome preparation_;
};

}  // namespace propense::experiments
