#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace propense::runtime {

// In bytes, if `ulimit -v` or the like has set one.
std::optional<std::size_t> address_limit();

// What one piece of work may take: three quarters of the memory that this process may use.
double allowed_bytes();

// Throws InputError, naming `purpose` and both sizes, for more than that.
void require_memory(double bytes, std::string_view purpose);

}  // namespace propense::runtime
