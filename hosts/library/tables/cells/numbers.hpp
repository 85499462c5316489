// Numbers as people write them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tables/cells/raw_column.hpp"
#include "tables/cells/scanning.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

// From here on, a double cannot tell every whole number from the next.
inline constexpr double inexact_integers = 0x1p53;

// As codes are written: 02116, 038.11. Some character must follow a first 0.
inline bool is_zero_padded(const char* text) { return text[0] == '0' && is_digit(text[1]); }
inline bool is_zero_padded(std::string_view text) {
  return text.size() > 1 && is_zero_padded(text.data());
}

// Reads a finite number such as -12.5 or 1e-3, and returns its end, or null if there is none.
const char* scan_number(const char* start, const char* end, char point, double& value);

// The same, for text in which some other character is sure to follow the number. Up to 15 digits
// and their power of ten are exact as doubles, so one division rounds correctly (Clinger, 1990).
// Done in line, that is twice as fast as the general parser, which takes everything else.
inline const char* scan_delimited_number(const char* start, const char* end, char point,
                                         double& value) {
  static constexpr std::array<double, 16> powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const int negative = *start == '-' ? 1 : 0;
  const char* at = start + negative;
  std::uint64_t mantissa = 0;
  const auto take_digits = [&] {
    const char* first = at;
    for (; is_digit(*at); ++at) mantissa = 10 * mantissa + (*at - '0');
    return at - first;
  };
  auto digits = take_digits();
  std::ptrdiff_t decimals = 0;
  if (*at == point) {
    ++at;
    digits += decimals = take_digits();
  }
  if (digits == 0) return nullptr;
  if (digits >= std::ssize(powers) || *at == 'e' || *at == 'E')
    return scan_number(start, end, point, value);
  value = static_cast<double>(static_cast<std::int64_t>(mantissa)) / powers[decimals] *
          (1 - 2 * negative);
  return at;
}

struct Number {
  double value = 0;
  std::string_view unit{};  // "%" or a currency sign
};

// Also takes thousands marks, 12%, $5, (5) and 5- for -5, and typographic signs and digits. While
// the mark is to be guessed, it takes only what means the same under both.
std::optional<Number> parse_number(std::string_view text, DecimalMark mark);

// Under whichever mark makes it one, starting with the comma only if that is the `likelier`.
std::optional<Number> parse_any_number(std::string_view text,
                                       DecimalMark likelier = DecimalMark::point);
inline bool is_any_number(std::string_view text) { return parse_any_number(text).has_value(); }

// Whether it is a whole number that a double cannot tell from the next.
bool is_long_integer(std::string_view text);

// The 0.4 of <0.4, as laboratories write a value beyond what they can measure.
std::optional<Number> parse_bound(std::string_view text, DecimalMark mark);

// The shortest spelling that reads back as `value`.
std::string number_text(double value);

// Counts the cells that tell which decimal mark a file uses.
struct MarkVotes {
  std::int64_t point = 0;
  std::int64_t comma = 0;
  std::int64_t usual_point = 0;
  std::int64_t neither = 0;  // not numbers at all

  // 1.234 may be a thousand and more, but counts for the point if `point_is_usual`.
  void add(std::string_view text, bool point_is_usual);
  // Adds the votes of the column's new words, unless most of them are not numbers.
  void poll(RawColumn& raw, bool point_is_usual);
  // Still `guess` if both marks have cells that allow no other.
  DecimalMark winner() const;
};

}  // namespace propense::tables
