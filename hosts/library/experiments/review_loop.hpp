// A review that the truth answers, through the study that a real one has.
#pragma once

#include <mutex>

#include "experiments/problem.hpp"
#include "study/study.hpp"

namespace propense::experiments {

class ReviewLoop {
 public:
  ReviewLoop(runtime::Engine& engine, const Plan& plan) : engine_(engine), plan_(plan) {}

  // Does not throw, but for Cancelled: a failure becomes the outcome.
  Outcome play(ProblemId problem, std::size_t method);

 private:
  study::Study started(ProblemId problem, std::size_t method);

  runtime::Engine& engine_;
  const Plan& plan_;
  // A table's own labels are the same in every repeat, so each method is fitted to them once. These
  // are of the latest tables, by table and method.
  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::size_t>, study::Study> first_fits_;
};

}  // namespace propense::experiments
