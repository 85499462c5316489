// A component under examination, and the problems that it is set.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/instance.hpp"

namespace propense::conformance {

using Values = std::vector<double>;

enum class Layout { rows, columns, sparse };

// Owns what a propense_fit_input borrows. Empty means not given.
struct Problem {
  runtime::Matrix x;
  Values truth, target, propensity;
  Values weight{}, verified{};
  std::vector<std::int64_t> class_columns{}, propensity_columns{};
  std::vector<std::int64_t> group{};
  double prevalence = 0;
  bool warm_start = false;
  std::int64_t step_limit = 0;
  const char* goal = PROPENSE_GOAL_ESTIMATE;
  Layout layout = Layout::rows;  // in which the component sees `x`, and the rows that it scores

  Problem with_rows(const std::vector<std::int64_t>& rows) const;
  double& at(std::int64_t row, std::int64_t column) { return x.values[row * x.columns + column]; }
};

// Throws std::runtime_error, which is how a check fails.
void expect(bool condition, const std::string& failure);

// The root mean square of the differences; infinite if the lengths differ.
double distance(const Values& a, const Values& b);

// Whether it gives all at once, and has nothing to fit.
inline bool generates(const runtime::Component& component) {
  return component.kind == PROPENSE_KIND_LABELER || component.kind == PROPENSE_KIND_SAMPLER ||
         component.kind == PROPENSE_KIND_CHOOSER;
}

class Subject {
 public:
  Subject(runtime::Engine& serial, runtime::Engine& parallel, const runtime::Component& component);

  const runtime::Component& component() const { return component_; }
  bool is(const char* kind) const { return component_.kind == kind; }

  // An ordinary problem for its kind, and further rows of the same population.
  const Problem& problem() const { return problem_; }
  const Problem& unseen() const { return unseen_; }
  // The first two columns decide the class, the third the propensity, and some entries are 0.
  Problem simulated(std::int64_t rows, std::int64_t columns, std::uint64_t seed) const;

  enum class Threads { one, several };
  std::unique_ptr<runtime::Instance> create(std::uint64_t seed = 0,
                                            Threads threads = Threads::one) const;
  std::unique_ptr<runtime::Instance> fitted(const Problem& problem) const;

  // Each of these also fails if the component wrote to its input.
  void fit(runtime::Instance& instance, const Problem& problem) const;
  Values out_of_sample(const runtime::Instance& instance, const Problem& problem) const;
  runtime::Products generate(runtime::Instance& instance, const Problem& problem) const;
  // All the outputs that it has, one after the other.
  Values scores(const runtime::Instance& instance, const runtime::Matrix& x,
                Layout layout = Layout::rows) const;

  // Its scores of the unseen rows after a fit, or all that it generates.
  Values outcome(runtime::Instance& instance, const Problem& problem) const;
  Values outcome(const Problem& problem, std::uint64_t seed = 0) const;

  // Expects two problems that mean the same to have the same outcome: closely if the component
  // draws no random numbers, and otherwise about as closely as two seeds agree on either.
  void expect_alike(const Problem& a, const Problem& b, const std::string& what) const;

  // What `predict` can be asked for, the main output first.
  std::vector<const char*> outputs() const;

 private:
  template <class Use>
  void lend(const Problem& problem, const Use& use) const;

  Values weights_of(runtime::Instance& chooser, const Problem& problem) const;

  runtime::Engine& serial_;
  runtime::Engine& parallel_;
  const runtime::Component& component_;
  Problem problem_, unseen_;
};

}  // namespace propense::conformance
