// Which of the usual ways of quoting a delimited file has.
#pragma once

#include <string_view>

#include "tables/data_spec.hpp"

namespace propense::tables {

// From its first lines. Doubled quotes are the rule, and another way must explain them better.
Quoting guess_quoting(std::string_view start, char delimiter);

}  // namespace propense::tables
