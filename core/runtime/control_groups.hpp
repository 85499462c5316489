// What a container or a batch scheduler allows this process.
#pragma once

#include <cmath>
#include <filesystem>

namespace propense::runtime {

struct Quota {
  double bytes = HUGE_VAL;
  double cores = HUGE_VAL;
};

// The tightest limits of the process's control groups and of those above them, in version 1 or 2.
// `root` is where /proc and /sys are.
Quota control_group_quota(const std::filesystem::path& root = "/");

}  // namespace propense::runtime
