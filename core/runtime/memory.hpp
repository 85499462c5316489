#pragma once

#include <string_view>

namespace propense::runtime {

// What one piece of work may take: three quarters of the memory that this process may use.
double allowed_bytes();

// Throws InputError, naming `purpose` and both sizes, for more than that.
void require_memory(double bytes, std::string_view purpose);

}  // namespace propense::runtime
