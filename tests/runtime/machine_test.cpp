// What containers and batch schedulers do to a process.
#include <map>

#include "runtime/control_groups.hpp"
#include "support/catch.hpp"
#include "support/places.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

runtime::Quota quota_with(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text + "\n");
  }
  return runtime::control_group_quota(root.path());
}

}  // namespace

TEST_CASE("the tightest limit of nested control groups holds") {
  const auto quota = quota_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0"},
                                 {"sys/fs/cgroup/slurm/memory.max", "9000"},
                                 {"sys/fs/cgroup/slurm/cpu.max", "150000 100000"},
                                 {"sys/fs/cgroup/slurm/job_7/memory.max", "4000"},
                                 {"sys/fs/cgroup/slurm/job_8/memory.max", "10"},
                                 {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max"},
                                 {"sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000"}});
  CHECK(quota.bytes == 4000);
  CHECK(quota.cores == 1.5);
  CHECK(quota_with({}).bytes == HUGE_VAL);
}

TEST_CASE("control groups of version 1 are read, also where a container hides their path") {
  const std::string place = GENERATE("", "docker/abc/");
  const auto quota =
      quota_with({{"proc/self/cgroup", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc"},
                  {"sys/fs/cgroup/memory/" + place + "memory.limit_in_bytes", "2048"},
                  {"sys/fs/cgroup/cpu,cpuacct/" + place + "cpu.cfs_quota_us", "300000"},
                  {"sys/fs/cgroup/cpu,cpuacct/" + place + "cpu.cfs_period_us", "100000"},
                  {"sys/fs/cgroup/cpu,cpuacct/docker/cpu.cfs_quota_us", "-1"},
                  {"sys/fs/cgroup/cpu,cpuacct/docker/cpu.cfs_period_us", "100000"}});
  CHECK(quota.bytes == 2048);
  CHECK(quota.cores == 3);
}
