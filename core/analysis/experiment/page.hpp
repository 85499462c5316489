#pragma once

#include <span>
#include <string>

#include "analysis/experiment/comparison.hpp"

namespace propense::analysis::experiment {

// results.html: the tables, each under a figure with a panel for every data set.
std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         std::span<const std::string> warnings);

}  // namespace propense::analysis::experiment
