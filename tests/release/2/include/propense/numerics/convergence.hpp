#pragma once

#include <cstdint>
#include <string>

#include "propense/sdk/context.hpp"

namespace propense::numerics {

enum class Stop { converged, stalled, iteration_limit };

// How an iterative fit ended.
struct Convergence {
  Stop stop = Stop::iteration_limit;
  std::int64_t iterations = 0;
  double objective = 0;
};

inline const char* to_text(Stop stop) {
  if (stop == Stop::converged) return "converged";
  return stop == Stop::stalled ? "no further progress" : "iteration limit";
}

// Reports `iterations`, `stopped` and `objective`, and warns if the fit ran into the limit that
// the parameter `limit_name` sets. Pass null where stopping early is what was asked for.
inline void report(const Context& context, const Convergence& end, const char* limit_name) {
  context.report("iterations", static_cast<double>(end.iterations));
  context.report("stopped", to_text(end.stop));
  context.report("objective", end.objective);
  if (end.stop != Stop::iteration_limit || limit_name == nullptr) return;
  context.warn("did not converge in " + std::to_string(end.iterations) + " iterations; raise " +
               limit_name);
}

}  // namespace propense::numerics
