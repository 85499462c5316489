#include "tables/readers/reader_plugin.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "runtime/files.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

namespace fs = std::filesystem;

// Where the reader finds a copy of a file that it could not open itself.
constexpr int copy_number = 3;

void check_call(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "starting a reader");
}

// Above the numbers that the reader is given, so that none is overwritten before it is copied.
Descriptor out_of_the_way(int number) {
  const Descriptor first(number);
  Descriptor moved(number < 0 ? -1 : fcntl(number, F_DUPFD_CLOEXEC, copy_number + 1));
  check_call(moved.number() >= 0);
  return moved;
}

void write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = write(file.number(), bytes.data(), bytes.size());
    check_call(written >= 0 || errno == EINTR);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

Descriptor file_in_memory(std::string_view content = {}) {
  Descriptor file = out_of_the_way(memfd_create("propense", MFD_CLOEXEC));
  write_all(file, content);
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

Descriptor copy_of(ByteSource& file, std::string block, const std::string& name) {
  Descriptor copy = file_in_memory();
  for (std::size_t size = 0; !block.empty(); file.append(block, 1 << 20)) {
    size += block.size();
    if (size > limits::copied_bytes) {
      fail_in(name,
              fmt::format(
                  "through a pipe or gzip, a file of this format may have {} MB; save it unpacked",
                  limits::copied_bytes >> 20));
    }
    write_all(copy, block);
    block.clear();
  }
  return copy;
}

// `streams` become its descriptors 0, 1, ... In a process group of its own it does not see Ctrl-C,
// which is the host's to report. If the host dies, the broken pipe ends it.
pid_t start_program(std::string program, std::string argument, const std::vector<int>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int k = 0; k < std::ssize(streams); ++k)
    posix_spawn_file_actions_adddup2(&actions, streams[k], k);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  pid_t id = 0;
  const int error = posix_spawn(&id, program.c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return id;
  fail_in(runtime::printable(program),
          "this reader cannot be started: " + std::generic_category().message(error));
}

// 0 also where the embedding program has its children reaped for it. The count of rows then tells.
int wait_for(pid_t id) {
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string last_line_of(const Descriptor& file) {
  std::string text(2000, '\0');
  const off_t size = lseek(file.number(), 0, SEEK_END);
  const off_t start = std::max<off_t>(0, size - std::ssize(text));
  text.resize(std::max<ssize_t>(0, pread(file.number(), text.data(), text.size(), start)));
  text.erase(text.find_last_not_of("\r\n ") + 1);
  return in_hosts_words(text.substr(text.rfind('\n') + 1));
}

}  // namespace

std::optional<fs::path> find_reader(std::string_view format) {
  if (format.empty() ||
      format.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != format.npos)
    return std::nullopt;
  auto folders = runtime::folders_in("PROPENSE_PLUGIN_PATH");
  folders.push_back(runtime::install_prefix() / "lib/propense");
  for (const auto& folder : folders) {
    const fs::path program = folder / "readers" / format;
    if (std::error_code absent; fs::is_regular_file(program, absent)) return program;
  }
  return std::nullopt;
}

ReaderPlugin::Process::~Process() {
  if (id == 0) return;
  kill(-id, SIGKILL);
  wait_for(id);
}

ReaderPlugin::ReaderPlugin(const fs::path& program, const DataSpec& spec, ByteSource& file,
                           std::string start, bool is_changed, const runtime::ThreadPool& pool)
    : name_(spec.source_name()),
      layout_{.reader = program.filename()},
      complaints_(file_in_memory()) {
  {
    std::error_code unnamed;
    const fs::path path = fs::canonical(spec.file, unnamed);
    const bool is_copied = !file.is_folder() && (is_changed || spec.content || spec.file == "-" ||
                                                 !file.size() || unnamed);
    const Descriptor copy = is_copied ? copy_of(file, std::move(start), name_) : Descriptor();
    const Descriptor request = file_in_memory(request_of(spec));
    std::array<int, 2> ends{};
    check_call(pipe2(ends.data(), O_CLOEXEC) == 0);
    Descriptor from_reader(ends[0]);
    const Descriptor to_host = out_of_the_way(ends[1]);
    // So that the reader can work ahead. It need not succeed.
    fcntl(to_host.number(), F_SETPIPE_SZ, 1 << 20);
    std::vector<int> streams{request.number(), to_host.number(), complaints_.number()};
    if (is_copied) streams.push_back(copy.number());
    process_.id = start_program(
        program, is_copied ? fmt::format("/proc/self/fd/{}", copy_number) : path.string(), streams);
    output_.emplace(name_, std::move(from_reader), pool);
  }
  read_description(spec);
}

void ReaderPlugin::read_description(const DataSpec& spec) {
  std::size_t end = std::string::npos;
  for (std::size_t searched = 0; (end = ahead_.find('\n', searched)) == std::string::npos;) {
    searched = ahead_.size();
    if (searched > limits::description_bytes) fail_in(name_, "its columns and labels are too many");
    if (output_->append(ahead_, 1 << 12)) continue;
    finish();
    fail_in(name_, fmt::format("the reader '{}' gave nothing", layout_.reader));
  }
  layout_ = described_layout(std::string_view(ahead_).substr(0, end), layout_.reader, spec);
  ahead_.erase(0, end + 1);
}

bool ReaderPlugin::append(std::string& csv, std::size_t count) {
  const std::size_t start = csv.size();
  csv += std::exchange(ahead_, {});
  bool has_more = process_.id != 0;
  keep_rows_on_their_lines(csv, start);
  while (has_more && csv.size() < start + count) {
    const std::size_t filled = csv.size();
    has_more = output_->append(csv, start + count - filled);
    keep_rows_on_their_lines(csv, filled);
  }
  if (!has_more && process_.id != 0) finish();
  return csv.size() > start;
}

// A message can then name a row by its line, whatever the cells above it hold.
void ReaderPlugin::keep_rows_on_their_lines(std::string& csv, std::size_t start) {
  if (in_quotes_ || csv.find('"', start) != std::string::npos) {
    const std::string fresh = csv.substr(start);
    csv.resize(start);
    for (const char c : fresh) {
      in_quotes_ ^= c == '"';
      const bool is_second_half = std::exchange(after_return_, c == '\r') && c == '\n';
      if (!in_quotes_ || (c != '\n' && c != '\r')) {
        csv += c;
      } else if (!is_second_half) {
        csv += break_in_cell;
      }
    }
  }
  rows_ += count_lines(std::string_view(csv).substr(start));
}

void ReaderPlugin::finish() {
  const int status = wait_for(std::exchange(process_.id, 0));
  if (WIFSIGNALED(status)) {
    const bool ran_on = WTERMSIG(status) == SIGXCPU;
    fail_in(name_,
            fmt::format(
                "the file is most likely damaged: the reader '{}' {}", layout_.reader,
                ran_on ? "made no progress" : fmt::format("ended by signal {}", WTERMSIG(status))));
  }
  if (status == 0 && rows_ == layout_.stated_rows) return;
  if (const auto complaint = last_line_of(complaints_); !complaint.empty())
    fail_in(name_, complaint);
  fail_in(name_, status != 0
                     ? fmt::format("the reader '{}' failed, and did not say why", layout_.reader)
                     : fmt::format("the file is damaged: it has {} rows, and says that it has {}",
                                   rows_, layout_.stated_rows));
}

}  // namespace propense::tables
