// How pages and the terminal spell a figure.
#pragma once

#include <string>

#include "statistics/intervals.hpp"

namespace propense::report {

// With two figures at least, however small the share.
std::string percent(double share);
std::string whole_percent(double share);
// Rounded, with thousands marks.
std::string count(double value);
// The same for an estimate, of which three figures say enough from 10,000 on.
std::string rough(double value);
// "12% to 15%"
std::string between(const statistics::Interval& ends, std::string (*format)(double));
// "p < 0.001"
std::string p_value(double p);

}  // namespace propense::report
