#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace propense::runtime {

// The libraries that crash, exit or hang while they load, which no handler can catch. They are
// found by loading all in a forked copy of the process. A process that has other threads cannot
// fork safely, so there nothing is tried and none is returned.
std::set<std::filesystem::path> fatal_libraries(const std::vector<std::filesystem::path>& files);

}  // namespace propense::runtime
