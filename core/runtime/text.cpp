#include "runtime/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

namespace propense::runtime {
namespace {

// The length of the well-formed UTF-8 character that `bytes` starts with, or 0.
std::size_t character_length(std::string_view bytes) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(bytes[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || bytes.size() < length) return 0;
  // The second byte's range excludes overlong forms, surrogates and values past U+10FFFF.
  const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < low || byte(1) > high) return 0;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

// The code point, if `character` breaks a line (U+2028, U+2029) or sets the direction of the text
// after it (U+202A to U+202E, U+2066 to U+2069); else 0. Right-to-left letters need none of these.
unsigned layout_control(std::string_view character) {
  if (character.size() != 3 || character[0] != '\xe2') return 0;
  const unsigned code = 0x2000 | (character[1] & 0x3f) << 6 | (character[2] & 0x3f);
  return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

// Insertions, deletions, substitutions and swaps of neighbours each cost 1.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string joined(std::span<const std::string> items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::size_t ascii_length(std::string_view bytes) {
  std::size_t length = 0;
  for (std::array<std::uint64_t, 4> words{}; length + sizeof words <= bytes.size();
       length += sizeof words) {
    std::memcpy(words.data(), bytes.data() + length, sizeof words);
    if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) != 0) break;
  }
  while (length < bytes.size() && (bytes[length] & 0x80) == 0) ++length;
  return length;
}

std::size_t utf8_length(std::string_view bytes) {
  std::string_view rest = bytes;
  while (!rest.empty()) {
    const auto length = (rest[0] & 0x80) == 0 ? ascii_length(rest) : character_length(rest);
    if (length == 0) break;
    rest.remove_prefix(length);
  }
  return bytes.size() - rest.size();
}

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown;
  while (!text.empty()) {
    const auto length = character_length(text);
    if (const unsigned code = layout_control(text.substr(0, length))) {
      shown += fmt::format("\\u{:04x}", code);
      text.remove_prefix(length);
      continue;
    }
    const auto lead = static_cast<unsigned char>(text[0]);
    const bool c0 = lead == '\n' ? !keep_lines : lead < 0x20 || lead == 0x7f;
    const bool c1 = length == 2 && lead == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0;
    const bool escape = length == 0 || c0 || c1;
    shown += escape ? fmt::format("\\x{:02x}", lead) : std::string(text.substr(0, length));
    text.remove_prefix(escape ? 1 : length);
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  std::size_t shown = std::min<std::size_t>(text.size(), 80);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80) --shown;
  return "'" + printable(text.substr(0, shown)) + (shown < text.size() ? "...'" : "'");
}

std::string suggestion(std::string_view unknown, std::span<const std::string> known) {
  if (known.empty()) return "";
  constexpr std::size_t compared = 64;
  const std::string wanted = lower_case(unknown.substr(0, compared));
  const std::string* nearest = nullptr;
  std::size_t least = wanted.size() / 3 + 2;
  for (const auto& name : known) {
    const auto distance = edit_distance(wanted, lower_case(name.substr(0, compared)));
    if (distance < least && distance < std::max(wanted.size(), name.size())) {
      least = distance;
      nearest = &name;
    }
  }
  if (nearest != nullptr) return "; did you mean " + in_quotes(*nearest) + "?";
  const auto listed = known.first(std::min<std::size_t>(known.size(), 30));
  return "; expected one of: " + printable(joined(listed)) +
         (listed.size() < known.size() ? ", ..." : "");
}

}  // namespace propense::runtime
