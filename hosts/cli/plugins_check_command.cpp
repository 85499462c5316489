#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "command.hpp"
#include "propense/conformance.hpp"

namespace propense::cli {
namespace {

// Written ahead of each check, since a signal handler can format nothing.
std::array<char, 256> last_words{};

void on_crash(int /*signal*/) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, last_words.data(), std::strlen(last_words.data()));
  _exit(1);
}

void expect_crash_in(std::string_view component, std::string_view check) {
  const auto words = fmt::format("error: {:.100} crashed in the check {}\n", component, check);
  last_words[words.copy(last_words.data(), last_words.size() - 1)] = '\0';
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(signal, on_crash);
}

std::string readable(const json& result, bool failures_only) {
  std::string text;
  int passed = 0;
  int failed = 0;
  for (const auto& component : result.at("components")) {
    std::string lines;
    for (const auto& check : component.at("checks")) {
      const std::string name = check.at("name");
      if (check.at("passed")) {
        ++passed;
        if (!failures_only) lines += fmt::format("  ok      {}\n", name);
      } else {
        ++failed;
        lines += fmt::format("  FAILED  {}: {}\n", name, check.at("reason").get<std::string>());
      }
    }
    if (lines.empty()) continue;
    text += fmt::format("{} ({})\n{}", component.at("name").get<std::string>(),
                        component.at("kind").get<std::string>(), lines);
  }
  return text.empty() ? text
                      : text + fmt::format("Passed {} of {} checks.\n", passed, passed + failed);
}

}  // namespace

Command plugins_check_command() {
  return {
      "plugins check", "Run the conformance suite on a plugin; the status is 1 if a check fails",
      "propense plugins check build/my_method.so",
      concatenated({{{"LIBRARY", "", "The plugin's file, or the name of an installed component"},
                     json_option},
                    session_options}),
      [](const Arguments& arguments, const Session& session) {
        const std::string named = arguments.text("LIBRARY");
        const bool is_file = named.find_first_of("./") != std::string::npos ||
                             std::filesystem::is_regular_file(named);
        const std::string text = is_file ? check_plugin(session, named, expect_crash_in)
                                         : check_component(session, named, expect_crash_in);
        const json result = json::parse(text);
        print(arguments.has("--json") ? text : readable(result, arguments.has("--quiet")));
        return result.at("passed") ? 0 : 1;
      }};
}

}  // namespace propense::cli
