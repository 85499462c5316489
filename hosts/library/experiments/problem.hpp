#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiments/draws.hpp"
#include "experiments/plan.hpp"
#include "fitting/fit.hpp"
#include "fitting/label_generator.hpp"
#include "notices/notice.hpp"
#include "propense/errors.hpp"

namespace propense::experiments {

// What became of one method on one problem.
struct Outcome {
  std::map<std::string, double> values{};  // by metric; one that does not apply is absent
  Notices warnings{};
  std::string failure{};      // empty if all went well
  std::string predictions{};  // if the plan keeps them: a line of CSV for each test row
  std::vector<std::array<double, 2>> curve{};  // of a review: rows read, and the recall by then
};

template <class Work>
void record_failure(Outcome& outcome, const Work& work) {
  const auto status = detail::guard([&](const char* reason) { outcome.failure = reason; }, work);
  if (status == PROPENSE_CANCELLED) throw Cancelled();
}

inline constexpr const char* prediction_columns = "row,s,y,true_propensity,p_positive,propensity";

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
  struct Scores {
    fitting::Prediction train, test;
  };

  void prepare();
  fitting::HiddenLabels generate_labels(const LabelsEntry& labels, Rows& rows);
  void judge_by_verified_rows();
  Scores fit_and_predict(const MethodEntry& method, Notices& warnings) const;
  std::string prediction_lines(const fitting::Prediction& scores) const;

  runtime::Engine& engine_;
  const Plan& plan_;
  ProblemId id_;
  const DataEntry& data_ = plan_.data[id_.data];
  std::uint64_t seed_ = plan_.seed_of(data_, id_.repeat);
  tables::Design design_ = data_.spec.design;
  runtime::Matrix train_, test_;
  fitting::Evidence roles_;
  tables::RowFacts train_facts_;
  Answers train_answers_, test_answers_;
  std::vector<std::int64_t> test_origin_;
  Outcome preparation_;
};

}  // namespace propense::experiments
