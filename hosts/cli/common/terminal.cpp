#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <set>
#include <sstream>
#include <system_error>

namespace propense::cli {
namespace {

std::atomic<bool> bar_is_shown = false;
std::atomic<bool> interrupted = false;
std::atomic<Session*> session_to_cancel = nullptr;

void clear_bar() {
  if (bar_is_shown.exchange(false)) std::fputs("\r\x1b[K", stderr);
}

// Without what a terminal would obey: controls, and overrides of the writing direction. JSON may
// hold those from U+007F up as they are, so they get the spelling that means the same there.
std::string harmless(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  const auto continues = [&](std::size_t i) { return (byte(i) & 0xc0) == 0x80; };
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned code = byte(i) == 0xe2 && continues(i + 1) && continues(i + 2)
                              ? 0x2000 | (byte(i + 1) & 0x3f) << 6 | (byte(i + 2) & 0x3f)
                              : 0;
    if ((code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069)) {
      shown += fmt::format("\\u{:04x}", code);
      i += 2;
    } else if (byte(i) == 0xc2 && continues(i + 1) && byte(i + 1) < 0xa0) {
      shown += fmt::format("\\u{:04x}", byte(++i));
    } else if (byte(i) == 0x7f) {
      shown += "\\u007f";
    } else {
      shown += byte(i) < ' ' && text[i] != '\n' ? '?' : text[i];
    }
  }
  return shown;
}

bool put(std::FILE* stream, std::string_view text) {
  clear_bar();
  return std::fputs(harmless(text).c_str(), stream) >= 0 && std::fflush(stream) == 0;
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
    const auto line = fmt::format("\r\x1b[K[{:.<{}}] {:3.0f}% {:.40}", done, width, 100 * fraction,
                                  harmless(task));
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
  if (put(stdout, text)) return;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void print_warning(std::string_view message) { put(stderr, fmt::format("warning: {}\n", message)); }

void print_error(std::string_view message) { put(stderr, fmt::format("error: {}\n", message)); }

int print_failure(const std::exception& error, const std::string& place) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  print_error(place + (is_memory ? "out of memory" : error.what()));
  return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
}

void print_problems(const Session& session) {
  static std::set<std::string> said;
  std::istringstream problems(session.problems());
  for (std::string line; std::getline(problems, line);) {
    if (said.insert(line).second) print_warning("skipped " + line);
  }
}

std::string with_thousands(double count) {
  return fmt::to_string(fmt::group_digits(std::llround(count)));
}

}  // namespace propense::cli
