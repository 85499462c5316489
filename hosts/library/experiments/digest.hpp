#pragma once

#include <string>
#include <string_view>

namespace propense::experiments {

// A name for the bytes that no others have, and that can be a file's: a version 5 UUID.
std::string digest(std::string_view bytes);

}  // namespace propense::experiments
