// Roles that the user need not give: those that a reader suggests, and those of a survey's design
// where the file or the names leave no doubt.
#pragma once

#include "tables/readers/layout.hpp"

namespace propense::tables {

// Adds them to `spec`, for the columns of which it says nothing. Throws InputError where two
// readings are about as likely.
Notices take_implied_roles(const Layout& layout, DataSpec& spec);

}  // namespace propense::tables
