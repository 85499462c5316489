#pragma once

#include <string>
#include <vector>

#include "experiments/runner.hpp"
#include "runtime/files.hpp"

namespace propense::experiments {

inline const std::vector<std::string> result_files{"results.csv", "results.md", "results.tex",
                                                   "results.json", "results.html"};

// Adds the result files to `out`, once every cell has an outcome. Returns the text of results.json.
std::string write_results(const Runner& runner, std::int64_t reused, runtime::OutputFolder& out);

}  // namespace propense::experiments
