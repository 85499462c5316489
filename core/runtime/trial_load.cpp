#include "runtime/trial_load.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <span>

#include "propense/errors.hpp"
#include "runtime/library.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;
namespace {

constexpr unsigned seconds_to_load = 60;

bool is_only_thread() {
  std::error_code absent;
  return std::distance(fs::directory_iterator("/proc/self/task", absent), {}) == 1;
}

// Writes a byte for each library that it outlives.
[[noreturn]] void load_each(std::span<const fs::path> files, int report) {
  const int nowhere = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
  for (const int number : {SIGABRT, SIGSEGV, SIGALRM}) std::signal(number, SIG_DFL);
  std::signal(SIGINT, SIG_IGN);  // the user's Ctrl-C is no library's fault
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const auto& file : files) {
    alarm(seconds_to_load);
    detail::guard([](const char* /*the real load will say*/) {}, [&] { load_library(file); });
    if (write(report, "+", 1) != 1) break;
  }
  _exit(0);
}

// How many of the files load before one is fatal.
std::size_t survivors(std::span<const fs::path> files) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return files.size();
  const pid_t child = fork();
  if (child == 0) load_each(files, ends[1]);
  close(ends[1]);
  std::size_t count = child < 0 ? files.size() : 0;
  while (count < files.size()) {
    char byte = 0;
    const auto got = read(ends[0], &byte, 1);
    if (got == 1) ++count;
    if (got == 0 || (got < 0 && errno != EINTR)) break;
  }
  close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
  return count;
}

}  // namespace

std::set<fs::path> fatal_libraries(const std::vector<fs::path>& files) {
  std::set<fs::path> fatal;
  if (!is_only_thread()) return fatal;
  for (std::size_t next = 0; next < files.size(); ++next) {
    next += survivors(std::span(files).subspan(next));
    if (next < files.size()) fatal.insert(files[next]);
  }
  return fatal;
}

}  // namespace propense::runtime
