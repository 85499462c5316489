#pragma once

#include <cmath>

namespace propense::statistics {

inline double sigmoid(double z) { return 1 / (1 + std::exp(-z)); }

// Finite at 0 and 1, and without the ties that clamping would make.
inline double log_odds(double p) { return std::log((p + 1e-4) / (1 - p + 1e-4)); }

}  // namespace propense::statistics
