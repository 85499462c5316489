#include "runtime/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace propense::runtime {
namespace {

// A file that is absent, or that says "max" or -1, sets no limit.
double limit_from(std::istream&& file) {
  double number = 0;
  return file >> number && number > 0 ? number : HUGE_VAL;
}

double cores_of(double microseconds, double period) {
  return std::isfinite(period) ? microseconds / period : HUGE_VAL;
}

void tighten(Quota& quota, const std::filesystem::path& group) {
  const auto limit = [&](const char* name) { return limit_from(std::ifstream(group / name)); };
  std::ifstream both(group / "cpu.max");
  double microseconds = 0;
  double period = 0;
  const bool has_both = static_cast<bool>(both >> microseconds >> period) && period > 0;
  quota.bytes = std::min({quota.bytes, limit("memory.max"), limit("memory.limit_in_bytes")});
  quota.cores = std::min({quota.cores, has_both ? microseconds / period : HUGE_VAL,
                          cores_of(limit("cpu.cfs_quota_us"), limit("cpu.cfs_period_us"))});
}

}  // namespace

// Each line is "number:controllers:path", with no controllers in version 2. A container may see
// only the end of its path, at the top of the tree; every level is tried, so that is found too.
Quota control_group_quota(const std::filesystem::path& root) {
  Quota quota;
  tighten(quota, root / "sys/fs/cgroup");
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    tighten(quota, group);
    for (const auto& step : std::filesystem::path(path).relative_path())
      tighten(quota, group /= step);
  }
  return quota;
}

}  // namespace propense::runtime
