#include "worker_processes.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <fstream>
#include <future>
#include <optional>
#include <system_error>

#include "common/terminal.hpp"
#include "propense/experiment.hpp"

namespace propense::cli {
namespace {

constexpr const char* worker_variable = "PROPENSE_WORKER";
constexpr int parent_socket = 3;

// The parent sends a cell's number, and the worker its record. Each is one line.
bool send_line(int socket, std::string_view line) {
  while (!line.empty()) {
    const auto sent = send(socket, line.data(), line.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    line.remove_prefix(sent);
  }
  return true;
}

std::optional<std::string> receive_line(int socket) {
  std::string line;
  for (std::array<char, 1 << 16> part{}; !line.ends_with('\n');) {
    const auto received = recv(socket, part.data(), part.size(), 0);
    if (received <= 0) return std::nullopt;
    line.append(part.data(), received);
  }
  return line;
}

class Worker {
 public:
  Worker() {
    std::vector<std::string> words;  // under Python, they start with the interpreter's
    std::ifstream own_words("/proc/self/cmdline");
    for (std::string word; std::getline(own_words, word, '\0');) words.push_back(word);
    std::vector<std::string> variables{std::string(worker_variable) + "=1"};
    for (char** variable = environ; *variable != nullptr; ++variable)
      variables.emplace_back(*variable);

    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno);
    socket_ = ends[0];
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], parent_socket);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int error =
        posix_spawn(&process_, std::filesystem::read_symlink("/proc/self/exe").c_str(), &files,
                    nullptr, const_cast<char**>(detail::pointers_to(words).data()),
                    const_cast<char**>(detail::pointers_to(variables).data()));
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error != 0) fail(error);
  }
  ~Worker() {
    stop();
    close(socket_);
    waitpid(process_, nullptr, 0);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  std::string compute(std::int64_t cell) const {
    if (send_line(socket_, std::to_string(cell) + "\n")) {
      if (auto record = receive_line(socket_)) return *record;
    }
    throw std::runtime_error(
        "a worker process ended in the middle of a cell; finished cells are kept");
  }
  void stop() const { kill(process_, SIGKILL); }  // it writes no file

 private:
  [[noreturn]] static void fail(int error) {
    throw std::system_error(error, std::generic_category(), "cannot start a worker process");
  }

  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace

bool is_worker() {
  // A program that a component starts is none.
  static const bool is_one =
      std::getenv(worker_variable) != nullptr && unsetenv(worker_variable) == 0;
  return is_one;
}

void work_for_parent(const Session& session, const Pipeline& settings) {
  fcntl(parent_socket, F_SETFD, FD_CLOEXEC);
  std::signal(SIGINT, SIG_IGN);  // the parent has the same Ctrl-C, and ends this process
  Experiment experiment(session, settings);
  while (const auto cell = receive_line(parent_socket)) {
    if (!send_line(parent_socket, experiment.compute(std::stoll(*cell)))) return;
  }
}

std::string run_on_processes(Session session, const Pipeline& settings, const std::string& folder,
                             int count) {
  Experiment experiment(session, settings);
  const auto cells = experiment.resume(folder);
  std::deque<Worker> workers(std::clamp<std::int64_t>(std::ssize(cells), 1, count) - 1);
  std::atomic<std::size_t> dealt = 0;
  const auto keep_busy = [&](auto* computer) {
    for (auto k = dealt++; k < cells.size(); k = dealt++)
      experiment.keep(cells[k], computer->compute(cells[k]));
  };
  std::deque<std::future<void>> shares;
  try {
    shares.push_back(std::async(std::launch::async, keep_busy, &experiment));
    for (Worker& worker : workers)
      shares.push_back(std::async(std::launch::async, keep_busy, &worker));
    while (!shares.empty()) {
      if (was_interrupted()) throw Cancelled();
      std::rotate(shares.begin(), shares.begin() + 1, shares.end());
      if (shares[0].wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) continue;
      shares[0].get();
      shares.pop_front();
    }
  } catch (...) {
    session.cancel();  // or leaving would wait for the others to do all the rest
    for (const Worker& worker : workers) worker.stop();
    throw;
  }
  workers.clear();
  return experiment.finish();
}

}  // namespace propense::cli
