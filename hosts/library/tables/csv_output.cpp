#include "tables/csv_output.hpp"

#include <algorithm>

#include "runtime/config.hpp"
#include "runtime/text.hpp"

namespace propense::tables {
namespace {

// A spreadsheet runs a cell that starts with one of = + - @. A sign before nothing but digits and
// punctuation can call nothing, so negative numbers and telephone numbers are left as they are.
bool is_formula(std::string_view text) {
  text = runtime::trimmed(text);
  if (text.starts_with('=') || text.starts_with('@')) return true;
  if (!text.starts_with('+') && !text.starts_with('-')) return false;
  return text.find_first_not_of("0123456789 .,-%$", 1) != std::string_view::npos &&
         !runtime::parse_number(text);
}

bool needs_quotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  return text.starts_with(' ') || text.ends_with(' ') || std::ranges::any_of(text, is_special);
}

}  // namespace

void append_cell(std::string& line, std::string_view text) {
  const bool quoted = needs_quotes(text);
  if (quoted) line += '"';
  if (is_formula(text)) line += '\'';
  if (!quoted) {
    line += text;
    return;
  }
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const auto& cell : cells) {
    append_cell(line, cell);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

}  // namespace propense::tables
