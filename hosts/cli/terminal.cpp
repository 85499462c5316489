#include "terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

namespace propense::cli {
namespace {

std::atomic<bool> bar_is_shown = false;
std::atomic<bool> interrupted = false;
std::atomic<Session*> session_to_cancel = nullptr;

void clear_bar() {
  if (bar_is_shown.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

bool put(std::FILE* stream, std::string text) {
  clear_bar();
  for (char& letter : text) {
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
    if (is_control && letter != '\n') letter = '?';
  }
  return std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0;
}

void on_signal(int /*number*/) {
  Session* session = session_to_cancel;
  if (interrupted.exchange(true) || session == nullptr) _exit(130);
  session->cancel();
}

}  // namespace

void show_progress(Session& session) {
  if (isatty(STDERR_FILENO) == 0) return;
  session.on_progress([](std::string_view task, double fraction) {
    constexpr std::size_t width = 30;
    const std::string done(static_cast<std::size_t>(fraction * width), '#');
    const auto line =
        fmt::format("\r\x1b[K[{:.<{}}] {:3.0f}% {:.40}", done, width, 100 * fraction, task);
    std::fputs(line.c_str(), stderr);
    bar_is_shown = true;
  });
}

CancelOnSignals::CancelOnSignals(Session& session) {
  session_to_cancel = &session;
  // Without SA_RESTART, so that a wait for standard input ends too.
  struct sigaction action {};
  action.sa_handler = on_signal;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails a write, like a full disk
}

CancelOnSignals::~CancelOnSignals() {
  session_to_cancel = nullptr;
  clear_bar();
}

bool was_interrupted() { return interrupted; }

void print(std::string_view text) {
  if (put(stdout, std::string(text))) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void print_warning(std::string_view message) { put(stderr, fmt::format("warning: {}\n", message)); }

void print_error(std::string_view message) { put(stderr, fmt::format("error: {}\n", message)); }

void print_warnings(const nlohmann::json& result) {
  for (const auto& warning : result.at("warnings")) print_warning(warning.get<std::string>());
}

std::string with_thousands(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
  return digits;
}

int thread_count(const std::string& text) {
  int threads = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), threads);
  if (error == std::errc() && end == text.data() + text.size()) return threads;
  throw InputError("--threads: expected a whole number, not '" + text + "'");
}

}  // namespace propense::cli
