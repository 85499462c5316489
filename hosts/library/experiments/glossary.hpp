// What the names in results.html mean. Components speak for themselves, through their declarations.
#pragma once

#include <span>

#include "experiments/results_view.hpp"

namespace propense::experiments {

// How the labels of one family, at `members` of the plan's, came about, with the parameters.
View labels_view(const Plan& plan, std::span<const std::size_t> members);

// The methods, and the metrics that `tables` have.
View glossary_view(const Plan& plan, std::span<const Comparison> tables);

}  // namespace propense::experiments
