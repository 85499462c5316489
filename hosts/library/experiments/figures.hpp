// What assets/experiment.js draws. Each number comes with its text, so that it is rounded once.
#pragma once

#include "experiments/results_view.hpp"

namespace propense::experiments {

// A panel for each data set, and one for their mean. The panels hold lines over a swept number if
// each of `steps` has one, and else a point for each method of `whole`.
View panels_figure(const Comparison& whole, std::vector<const Comparison*> steps);

// The same panels for a review under one entry of the labels: the recall against the rows read.
View recall_figure(const Plan& plan, std::span<const Cell> cells, std::size_t labels);

// The critical-difference diagram of a table that has average ranks.
View ranks_figure(const Comparison& table);

}  // namespace propense::experiments
