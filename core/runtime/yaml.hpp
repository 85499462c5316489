#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "runtime/config.hpp"

namespace propense::runtime {

inline constexpr std::size_t yaml_byte_limit = 4 << 20;
inline constexpr std::size_t yaml_depth_limit = 64;
inline constexpr std::size_t yaml_node_limit = 200'000;  // after aliases are expanded

// One document, in UTF-8, UTF-16 or Windows-1252. Each node's origin is "source:line".
Config parse_yaml(std::string_view bytes, const std::string& source);

// A value from a command line or a declared default. Each node's origin is `origin`.
Config parse_yaml_value(std::string_view text, const std::string& origin);

Config read_yaml(const std::filesystem::path& file);

std::string to_yaml(const Config& config);

// On one line, as in {use: gp, inducing: 256}.
std::string to_flow_yaml(const Config& config);

}  // namespace propense::runtime
