#pragma once

#include <string_view>

namespace propense::runtime {

// Throws InputError, naming `purpose` and both sizes, if one piece of work would take more than
// three quarters of the memory that this process may use.
void require_memory(double bytes, std::string_view purpose);

}  // namespace propense::runtime
