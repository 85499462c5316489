#pragma once

#include <span>
#include <string>
#include <string_view>

namespace propense::runtime {

// ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

std::string joined(std::span<const std::string> items, std::string_view separator = ", ");

bool is_utf8(std::string_view bytes);

std::string from_windows_1252(std::string_view bytes);

// A small text file as UTF-8 with \n line ends, whether it was saved as UTF-8 (with or without a
// mark), UTF-16 or Windows-1252. Throws InputError, naming `source`, if it is not text.
std::string plain_text(std::string_view bytes, std::string_view source);

// Users' text made fit for a terminal: control characters and broken UTF-8 become \xNN or \uNNNN.
// Line breaks and tabs are escaped too, unless `keep_lines`.
std::string printable(std::string_view text, bool keep_lines = false);

// Users' text inside a message: printable, in single quotes, cut short if long.
std::string in_quotes(std::string_view text);

// The end of a message about an unknown name: "; did you mean 'x'?" if a known one is close,
// else the list of them.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

}  // namespace propense::runtime
