// Results go to standard output; progress, warnings and errors to standard error.
#pragma once

#include <string>
#include <string_view>

#include "propense/client.hpp"

namespace propense::cli {

// Draws a bar for the session's work, if standard error is a terminal.
void show_progress(Session& session);

// Ctrl-C and SIGTERM cancel the session's work; a second one ends the process at once.
class CancelOnSignals {
 public:
  explicit CancelOnSignals(Session& session);
  ~CancelOnSignals();
  CancelOnSignals(const CancelOnSignals&) = delete;
  CancelOnSignals& operator=(const CancelOnSignals&) = delete;
};
bool was_interrupted();

// Each clears the progress bar first, and replaces control characters, which could be a user's.
void print(std::string_view text);
void print_warning(std::string_view message);
void print_error(std::string_view message);
// Returns the exit status.
int print_failure(const std::exception& error, const std::string& place = {});

// The plugins that the session has passed over since the last call.
void print_problems(const Session& session);

// 19739 as "19,739".
std::string with_thousands(double count);

}  // namespace propense::cli
