// Numbers as people write them.
#pragma once

#include <fast_float/fast_float.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "table/data_spec.hpp"

namespace propense::table {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Reads a finite number such as -12.5 or 1e-3, and returns its end, or null if there is none.
// The byte at `end` is never read.
inline const char* scan_number(const char* start, const char* end, char point, double& value) {
  const auto [after, error] = fast_float::from_chars_advanced(
      start, end, value, fast_float::parse_options(fast_float::chars_format::general, point));
  return error == std::errc() && std::isfinite(value) ? after : nullptr;
}

struct Number {
  double value = 0;
  std::string_view unit{};  // "%" or a currency sign
};

// Also takes thousands marks, 12%, $5, (5) and 5- for -5, and typographic signs and digits. While
// the mark is to be guessed, it takes only what means the same under both.
std::optional<Number> parse_number(std::string_view text, DecimalMark mark);

// The shortest spelling that reads back as `value`.
std::string number_text(double value);

// Counts the cells that tell which decimal mark a file uses.
struct MarkVotes {
  std::int64_t point = 0;
  std::int64_t comma = 0;
  std::int64_t neither = 0;  // not numbers at all

  // 1.234 may be a thousand and more, but counts for the point if `point_is_usual`.
  void add(std::string_view text, bool point_is_usual);
  DecimalMark winner() const;
};

}  // namespace propense::table
