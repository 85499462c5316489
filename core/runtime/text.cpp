#include "runtime/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "propense/errors.hpp"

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

std::optional<std::string> from_utf16(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  return text.substr(0, text.size() - out_left);
}

std::optional<std::string> decoded(std::string_view bytes) {
  const bool wide = bytes.size() >= 2;
  if (bytes.starts_with("\xff\xfe") || (wide && bytes[1] == '\0')) {
    return from_utf16(std::string(bytes), "UTF-16LE");
  }
  if (bytes.starts_with("\xfe\xff") || (wide && bytes[0] == '\0')) {
    return from_utf16(std::string(bytes), "UTF-16BE");
  }
  return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes);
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
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto length = character_length(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string from_windows_1252(std::string_view bytes) {
  // It differs from Latin-1 only in 0x80..0x9f.
  constexpr std::array<unsigned, 32> upper = {
      0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
      0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
      0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
  std::string text;
  text.reserve(bytes.size());
  const auto put = [&](unsigned byte) { text += static_cast<char>(byte); };
  for (const unsigned char byte : bytes) {
    const unsigned code = byte >= 0x80 && byte < 0xa0 ? upper[byte - 0x80] : byte;
    if (code < 0x80) {
      put(code);
      continue;
    }
    if (code >= 0x800) put(0xe0 | (code >> 12));
    put(code >= 0x800 ? 0x80 | ((code >> 6) & 0x3f) : 0xc0 | (code >> 6));
    put(0x80 | (code & 0x3f));
  }
  return text;
}

std::string plain_text(std::string_view bytes, std::string_view source) {
  const auto text = decoded(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    throw InputError(fmt::format("{}: not a text file in UTF-8, UTF-16 or Windows-1252", source));
  }
  constexpr std::string_view mark = "\xef\xbb\xbf";
  std::string plain;
  for (std::size_t i = text->starts_with(mark) ? mark.size() : 0; i < text->size(); ++i) {
    const char letter = (*text)[i];
    if (letter == '\r' && (*text)[i + 1] == '\n') continue;
    plain += letter == '\r' ? '\n' : letter;
  }
  return plain;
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
