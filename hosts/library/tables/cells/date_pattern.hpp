// Dates in a declared pattern, as Java's SimpleDateFormat writes one: "dd/MM/yyyy HH:mm".
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace propense::tables {

// The date as parse_date reads it, or nothing if the text does not fit the pattern. A part that the
// pattern lacks is that of 1970-01-01 00:00.
std::optional<std::string> in_standard_form(std::string_view text, std::string_view pattern,
                                            int first_year);

}  // namespace propense::tables
