// How pages and the terminal spell a figure.
#pragma once

#include <string>

namespace propense::report {

// With two figures at least, however small the share.
std::string percent(double share);
std::string whole_percent(double share);
// Rounded, with thousands marks.
std::string count(double value);
// The same for an estimate, of which three figures say enough from 10,000 on.
std::string rough(double value);

// By the name of a format, such as one of those above, or by a specification of fmt such as ".3f".
std::string spelled(double figure, const std::string& format);

}  // namespace propense::report
