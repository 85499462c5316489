#pragma once

#include <span>
#include <string>
#include <string_view>

namespace propense::runtime {

// ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

std::string joined(std::span<const std::string> items, std::string_view separator = ", ");

// How many of the first bytes are ASCII, or well-formed UTF-8.
std::size_t ascii_length(std::string_view bytes);
std::size_t utf8_length(std::string_view bytes);

inline bool is_utf8(std::string_view bytes) { return utf8_length(bytes) == bytes.size(); }

// Users' text made fit for a terminal: control characters and broken UTF-8 become \xNN or \uNNNN.
// Line breaks and tabs are escaped too, unless `keep_lines`.
std::string printable(std::string_view text, bool keep_lines = false);

// Users' text inside a message: printable, in single quotes, cut short if long.
std::string in_quotes(std::string_view text);

// The end of a message about an unknown name: "; did you mean 'x'?" if a known one is close,
// else the list of them.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

}  // namespace propense::runtime
