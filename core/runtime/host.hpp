// The host's side of the C ABI.
#pragma once

#include "runtime/instance.hpp"

// Exactly one of the two states is set.
struct propense_archive {
  const propense::runtime::Instance& owner;
  propense::runtime::State* saving;
  const propense::runtime::State* loading;
};

struct propense_sink {
  propense::runtime::Products products;
};

namespace propense::runtime {

const propense_host& host();

}  // namespace propense::runtime
