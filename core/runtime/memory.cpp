#include "runtime/memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "propense/errors.hpp"
#include "runtime/control_groups.hpp"

namespace propense::runtime {
namespace {

// The least of the machine's memory, the container's, and the address space limit.
double usable_bytes() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  bytes = std::min(bytes, control_group_quota().bytes);
  if (const auto limit = address_limit()) bytes = std::min(bytes, static_cast<double>(*limit));
  return bytes;
}

}  // namespace

std::optional<std::size_t> address_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

double allowed_bytes() {
  static const double allowed = 0.75 * usable_bytes();
  return allowed;
}

void require_memory(double bytes, std::string_view purpose) {
  const double allowed = allowed_bytes();
  if (bytes <= allowed) return;
  throw InputError(fmt::format("{} would need {:.1f} GB of memory, and the limit here is {:.1f} GB",
                               purpose, bytes / 1e9, allowed / 1e9));
}

}  // namespace propense::runtime
