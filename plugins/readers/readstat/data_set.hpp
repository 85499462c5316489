// What the files of Stata, SPSS and SAS have in common: typed columns, value labels, and codes for
// missing answers.
#pragma once

#include <filesystem>
#include <string_view>

#include "kit/protocol.hpp"
#include "readstat/parser.hpp"

namespace propense::readers {

// Turns a stored number into seconds since 1970.
using Clock = double (*)(double);

// What sets one package's files apart.
struct Package {
  Parse parse;
  // Null unless the display format, which comes in lower case, is that of a date.
  Clock (*clock_of)(std::string_view format);
  std::filesystem::path catalogue{};  // a SAS file of value labels
};

void read_data_set(const Package& package, const Request& request);

// The first bytes of a file.
std::string start_of(const std::filesystem::path& file);

// The letters and digits of a display format, without its width: "date" of "date9.".
std::string_view format_name(std::string_view format);

}  // namespace propense::readers
