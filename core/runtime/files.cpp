#include "runtime/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;
namespace {

std::string system_problem(const fs::path& file, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("{}: cannot {}: {}", printable(file.string()), action, cause);
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

// These lead to whatever the shell opened, such as a log that is being added to.
bool names_a_descriptor(const fs::path& file) {
  return file == "/dev/stdout" || file == "/dev/stderr" || file.parent_path() == "/dev/fd" ||
         file.parent_path() == "/proc/self/fd";
}

}  // namespace

std::string read_file(const fs::path& file, std::size_t limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"),
                                                               &std::fclose);
  if (!stream) throw InputError(system_problem(file, "read"));
  std::string bytes;
  while (bytes.size() < limit && std::feof(stream.get()) == 0) {
    const std::size_t had = bytes.size();
    const std::size_t wanted = std::min<std::size_t>(limit - had, 1 << 16);
    bytes.resize(had + wanted);
    bytes.resize(had + std::fread(bytes.data() + had, 1, wanted, stream.get()));
    if (std::ferror(stream.get()) != 0) throw InputError(system_problem(file, "read"));
  }
  return bytes;
}

std::vector<fs::path> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream entries(value != nullptr ? value : "");
  std::vector<fs::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) folders.emplace_back(entry);
  }
  return folders;
}

void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
  std::error_code absent;
  const std::string name = printable(output.string());
  if (fs::is_directory(output, absent)) throw InputError(name + ": is a folder; expected a file");
  for (const auto& input : inputs) {
    if (fs::is_regular_file(output, absent) &&
        fs::equivalent(output, input == "-" ? "/dev/stdin" : input, absent)) {
      throw InputError(name +
                       ": this output would overwrite an input; choose another place for it");
    }
  }
}

AtomicFile::AtomicFile(const fs::path& target) : target_(target) {
  struct stat earlier {};
  const bool exists = stat(target.c_str(), &earlier) == 0;
  in_place_ = exists && (!S_ISREG(earlier.st_mode) || names_a_descriptor(target));
  if (in_place_) {
    descriptor_ = open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    if (exists && fs::is_symlink(target)) target_ = fs::canonical(target);
    // A file may be ours to write in a folder that is not, as when it is mounted into a container.
    const bool is_lone = exists && access(folder_of(target_).c_str(), W_OK) != 0 &&
                         access(target.c_str(), W_OK) == 0;
    const fs::path folder = is_lone ? fs::temp_directory_path() : folder_of(target_);
    // In a container the process id is the same on every run, and so would be a leftover's name.
    std::random_device device;
    temporary_ = folder / fmt::format(".propense-{:08x}{:08x}.part", device(), device());
    if (access("/proc/self/fd", X_OK) == 0) {
      descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    }
    if (descriptor_ < 0) {
      descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
      named_ = descriptor_ >= 0;
    }
  }
  if (descriptor_ < 0) {
    if (errno == ENOSPC || errno == EDQUOT) fail();
    throw InputError(system_problem(target, "write"));
  }
  // Results that were private stay private.
  if (exists && !in_place_) fchmod(descriptor_, earlier.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (named_) unlink(temporary_.c_str());
}

void AtomicFile::fail() const { throw std::runtime_error(system_problem(target_, "write")); }

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void AtomicFile::prepare() {
  if (in_place_ || descriptor_ < 0) return;
  if (fsync(descriptor_) != 0) fail();
  if (!named_) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    named_ =
        linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!named_) fail();
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
}

void AtomicFile::commit() {
  prepare();
  if (in_place_ || std::rename(temporary_.c_str(), target_.c_str()) == 0) {
    named_ = false;
    return;
  }
  // A mounted file cannot be replaced, only written over.
  if (errno != EBUSY && errno != EXDEV && errno != EACCES && errno != EROFS) fail();
  std::ifstream whole(temporary_, std::ios::binary);
  if (!whole) fail();
  std::ofstream out(target_, std::ios::binary);
  if (whole.peek() != EOF) out << whole.rdbuf();
  if (!out.flush()) fail();
}

OutputFolder::OutputFolder(fs::path folder, std::vector<fs::path> inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)) {
  if (folder_.empty()) throw InputError("the name of the output folder is empty");
  std::error_code absent;
  fs::path existing = fs::absolute(folder_);
  while (!fs::exists(existing, absent)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) {
    throw InputError(printable(existing.string()) +
                     ": is a file; expected a folder for the results");
  }
  if (access(existing.c_str(), W_OK) != 0) throw InputError(system_problem(folder_, "write"));
}

void OutputFolder::expect(const std::vector<std::string>& names) const {
  for (const auto& name : names) check_output(folder_ / name, inputs_);
}

AtomicFile& OutputFolder::add(const std::string& name) {
  expect({name});
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw InputError(printable(folder_.string()) + ": cannot write: " + error.message());
  return files_.emplace_back(folder_ / name);
}

void OutputFolder::commit() {
  for (auto& file : files_) file.prepare();
  for (auto& file : files_) file.commit();
  files_.clear();
}

}  // namespace propense::runtime
