// What lies behind Model and Fit.
#pragma once

#include <mutex>

#include "inference/summary.hpp"
#include "notices/notice.hpp"
#include "propense/model.hpp"
#include "study/study.hpp"

namespace propense::detail {

// The session comes first, so that it outlives the components that it made.
struct ModelState {
  Session session;
  fitting::Model model;
  // A component's `state` method is not const.
  std::unique_ptr<std::mutex> saving = std::make_unique<std::mutex>();
};

struct FitState {
  Session session;
  std::shared_ptr<study::Study> study;
  Model model;  // a copy, which does not keep the training rows alive
  std::shared_ptr<std::mutex> lock = std::make_shared<std::mutex>();
};

}  // namespace propense::detail
