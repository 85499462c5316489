#pragma once

#include "runtime/spec.hpp"

namespace propense::fitting {

// A pipeline's `review` section, laid over the defaults, for one goal.
struct ReviewSpec {
  std::shared_ptr<const runtime::Spec> corrector, label_corrector, chooser;
  std::int64_t folds = 0;

  // `given` may be null.
  static ReviewSpec resolve(const runtime::Registry& registry, const runtime::Config& given,
                            std::string_view goal);
};

}  // namespace propense::fitting
