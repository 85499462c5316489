// The pieces that the report is set from. Every string that goes in or comes out is HTML already.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "statistics/intervals.hpp"

namespace propense::report::markup {

// With two figures at least, however small the share.
std::string percent(double share);
std::string whole_percent(double share);
// "12% to 15%"
std::string between(const statistics::Interval& ends, std::string (*format)(double) = percent);
// Plain text: "p < 0.001"
std::string p_value(double p);
// Rounded, with thousands marks.
std::string count(double value);

std::string paragraph(std::string_view content);
std::string note(std::string_view content);
std::string strong(std::string_view content);
std::string section(std::string_view id, std::string_view heading, std::string_view content);
std::string details(std::string_view label, std::string_view content);

// A canvas for a script to draw on. The title must hold no markup.
std::string figure(std::string_view id, std::string_view title, std::string_view caption);

using Cells = std::vector<std::string>;
// The first cell of a row heads it.
std::string table(const Cells& header, const std::vector<Cells>& rows);

}  // namespace propense::report::markup
