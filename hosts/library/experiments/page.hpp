#pragma once

#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// results.html: the tables, each under a figure with a panel for every data set.
std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         std::span<const std::string> warnings);

}  // namespace propense::experiments
