// What lies behind Model and Fit.
#pragma once

#include <mutex>

#include "inference/summary.hpp"
#include "notices/notice.hpp"
#include "propense/model.hpp"
#include "review/round.hpp"

namespace propense::detail {

// The session comes first, so that it outlives the components that it made.
struct ModelState {
  Session session;
  fitting::Model model;
  // A component's `state` method is not const.
  std::unique_ptr<std::mutex> saving = std::make_unique<std::mutex>();
};

struct FitState {
  // The further fits of the first summary serve every round of a review.
  struct Shared {
    std::mutex lock;
    std::optional<inference::Summary> first;
  };

  Session session;
  std::shared_ptr<const fitting::Fit> first;  // before any round
  std::shared_ptr<const fitting::Fit> fit;
  Model model;  // a copy, which does not keep the training rows alive
  std::vector<review::Round> rounds{};
  Notices warnings{};  // of the last draw or answers
  std::shared_ptr<Shared> shared = std::make_shared<Shared>();
};

}  // namespace propense::detail
