// Dates in a declared pattern.
#include <fmt/format.h>

#include <map>

#include "runtime/text.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/scanning.hpp"

namespace propense::tables {
namespace {

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// The text of each field, by its letter.
std::optional<std::map<char, std::string>> fields_of(std::string_view text,
                                                     std::string_view pattern) {
  constexpr std::string_view of_digits = "yMdHhkKmsS";
  std::map<char, std::string> fields;
  for (bool is_quoted = false; !pattern.empty();) {
    const char letter = pattern[0];
    if (letter == '\'' && !pattern.starts_with("''")) {
      is_quoted = !is_quoted;
      pattern.remove_prefix(1);
    } else if (is_quoted || !is_ascii_letter(letter)) {
      if (!text.starts_with(letter)) return std::nullopt;
      text.remove_prefix(1);
      pattern.remove_prefix(letter == '\'' ? 2 : 1);
    } else {
      const std::size_t width = take_run(pattern, [&](char c) { return c == letter; }).size();
      if (letter == 'a' || letter == 'E' || (letter == 'M' && width > 2)) {
        fields[letter] = runtime::lower_case(take_run(text, is_ascii_letter));
      } else if (of_digits.find(letter) != of_digits.npos) {
        // Only its width tells where a field ends that another follows directly.
        const bool abuts = !pattern.empty() && is_ascii_letter(pattern[0]);
        fields[letter] = take_run(text, is_digit, abuts ? width : 4);
      } else if (letter == 'z' || letter == 'Z' || letter == 'X') {
        fields['z'] = take_run(text, [](char c) { return c != ' '; });
        continue;
      }
      if (fields[letter].empty()) return std::nullopt;
    }
  }
  return text.empty() ? std::optional(fields) : std::nullopt;
}

}  // namespace

std::optional<std::string> in_standard_form(std::string_view text, std::string_view pattern,
                                            int first_year) {
  const auto fields = fields_of(text, pattern);
  if (!fields) return std::nullopt;
  const auto field = [&](char letter, const std::string& otherwise) {
    return fields->contains(letter) ? fields->at(letter) : otherwise;
  };
  std::string year = field('y', "1970");
  if (year.size() == 2) year = std::to_string(full_year(std::stoi(year), first_year));
  const int hour = std::stoi(field('H', field('k', field('h', field('K', "0"))))) % 24;
  const std::string standard = fmt::format(
      "{:0>4}-{}-{} {}:{}:{}.{:0>3}{}{}", year, field('M', "1"), field('d', "1"), hour,
      field('m', "0"), field('s', "0"), field('S', "0"), field('a', ""), field('z', ""));
  return parse_date(standard) ? std::optional(standard) : std::nullopt;
}

}  // namespace propense::tables
