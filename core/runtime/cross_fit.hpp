#pragma once

#include <cstdint>
#include <vector>

#include "runtime/instance.hpp"

namespace propense::runtime {

// See propense_host::folds.
std::vector<std::int64_t> stratified_folds(const propense_fit_input& input, std::int64_t folds,
                                           std::uint64_t seed);

// Scores each row by a twin of `model` that was fitted without that row's fold.
void cross_fit(const Instance& model, const propense_fit_input& input, double* scores);

}  // namespace propense::runtime
