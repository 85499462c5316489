#pragma once

#include <string>

namespace propense::cli {

enum class Shown { warnings_only, tables, json };

// Prints what run_experiment returned. Returns the exit status: 1 if every cell failed, else 0.
int report_experiment(const std::string& results, const std::string& folder, Shown shown);

}  // namespace propense::cli
