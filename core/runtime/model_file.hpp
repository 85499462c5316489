// The container that a saved model travels in. All numbers are little-endian.
//
//   8 bytes   "PROPENSE"
//   4 bytes   format version
//   4 bytes   CRC-32 of all that follows
//   8 bytes   length of the header
//   8 bytes   length of the arrays
//   header    JSON: {"content": ..., "state": ...}; an array is [offset, rows, columns]
//   arrays    doubles
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "runtime/state.hpp"

namespace propense::runtime {

inline constexpr std::uint32_t model_format_version = 2;

// `content` is all that is not a component's state: settings, encoders.
std::string pack_model(const nlohmann::json& content, const State& state);

// Reads no more than the start of a file that is not a model, however large it is.
std::string read_model_bytes(const std::filesystem::path& file);

// Throws InputError if the bytes are empty, foreign, cut short, altered or from a newer format.
State unpack_model(std::string_view bytes, nlohmann::json& content);

}  // namespace propense::runtime
