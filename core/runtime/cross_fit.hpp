#pragma once

#include <cstdint>
#include <vector>

#include "runtime/instance.hpp"

namespace propense::runtime {

// A fold for each row, such that every fold gets its share of the targets above one half.
std::vector<int> stratified_folds(const propense_fit_input& input, int folds, std::uint64_t seed);

// Scores each row by a twin of `model` that was fitted without that row's fold.
void cross_fit(const Instance& model, const propense_fit_input& input, double* scores);

}  // namespace propense::runtime
