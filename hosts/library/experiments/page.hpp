#pragma once

#include "experiments/results_view.hpp"

namespace propense::experiments {

// results.html: who won, then the figures and tables of each kind of labels, then the terms.
std::string results_page(const Results& results);

}  // namespace propense::experiments
