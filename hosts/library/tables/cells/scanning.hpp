// Each of these takes something off the start of a text.
#pragma once

#include <algorithm>
#include <string_view>

namespace propense::tables {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// False if the text does not start so.
inline bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class Belongs>
std::string_view take_run(std::string_view& text, const Belongs& belongs,
                          std::size_t most = std::string_view::npos) {
  const auto start = text.substr(0, most);
  const auto run = start.substr(0, std::ranges::find_if_not(start, belongs) - start.begin());
  text.remove_prefix(run.size());
  return run;
}

// Returns it without its line end.
inline std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace propense::tables
