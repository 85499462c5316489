#pragma once

#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// results.html: who won, then the figures and tables of each kind of labels, then the terms.
std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         const std::vector<std::string>& warnings);

}  // namespace propense::experiments
