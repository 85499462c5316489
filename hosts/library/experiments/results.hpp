#pragma once

#include <string>
#include <vector>

#include "experiments/runner.hpp"
#include "runtime/files.hpp"

namespace propense::experiments {

std::vector<std::string> result_files(const Plan& plan);

// Adds the result files to `out`, once every cell has an outcome. Returns the text of results.json.
std::string write_results(const Runner& runner, std::int64_t reused, runtime::OutputFolder& out);

// Removes an earlier run's predictions, which the new results would not match; no other file.
void remove_old_predictions(const Plan& plan, const std::filesystem::path& folder);

}  // namespace propense::experiments
