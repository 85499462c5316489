// Comparisons as text. In every format, users' names stay plain text.
#pragma once

#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// Each says what its marks mean. `notes` tell of failures, and `caveats` hold for all tables.
std::string terminal_tables(std::span<const Comparison> tables,
                            const std::vector<std::string>& caveats = {});
std::string markdown_tables(std::span<const Comparison> tables,
                            const std::vector<std::string>& notes,
                            const std::vector<std::string>& caveats = {});
// For \input, with the package booktabs.
std::string latex_tables(std::span<const Comparison> tables, const std::vector<std::string>& notes,
                         const std::vector<std::string>& caveats = {});

}  // namespace propense::experiments
