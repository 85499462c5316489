// Comparisons as text. In every format, users' names stay plain text.
#pragma once

#include "experiments/results_view.hpp"

namespace propense::experiments {

// Each says what its marks mean. A terminal has room for the headline metrics, and of a long sweep
// only for the average.
std::string terminal_tables(const Results& results);
std::string markdown_tables(const Results& results);
// For \input, with the package booktabs.
std::string latex_tables(const Results& results);

}  // namespace propense::experiments
