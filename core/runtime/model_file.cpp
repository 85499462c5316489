#include "runtime/model_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "runtime/files.hpp"

namespace propense::runtime {
namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "PROPENSE";
constexpr int depth_limit = 128;

struct Preamble {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t checksum;
  std::uint64_t header_bytes;
  std::uint64_t array_bytes;
};

std::uint32_t checksum_of(std::string_view file) {
  file.remove_prefix(offsetof(Preamble, header_bytes));
  return crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size());
}

[[noreturn]] void damaged(std::string_view how) {
  throw InputError(fmt::format("the model file is damaged: {}", how));
}

// The library would convert 1e100 to an integer without a word.
template <class Integer>
Integer whole(const json& number) {
  if (!number.is_number_integer()) damaged("expected a whole number in its header");
  return number.get<Integer>();
}

json pack_array(const Array& array, std::string& arrays) {
  json entry = {arrays.size() / sizeof(double), array.rows, array.columns};
  if (!array.values.empty()) {
    arrays.append(reinterpret_cast<const char*>(array.values.data()),
                  array.values.size() * sizeof(double));
  }
  return entry;
}

Array unpack_array(const json& entry, std::string_view arrays) {
  const auto offset = whole<std::uint64_t>(entry.at(0));
  const auto rows = whole<std::uint64_t>(entry.at(1));
  const auto columns = whole<std::uint64_t>(entry.at(2));
  const std::uint64_t stored = arrays.size() / sizeof(double);
  constexpr std::uint64_t longest_side = 1ULL << 31;
  if (offset > stored || rows > longest_side || columns > longest_side ||
      rows * columns > stored - offset) {
    damaged("an array lies outside the file");
  }
  Array array{static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns),
              std::vector<double>(rows * columns)};
  if (!array.values.empty()) {
    std::memcpy(array.values.data(), arrays.data() + offset * sizeof(double),
                array.values.size() * sizeof(double));
  }
  return array;
}

// Numbers go among the arrays, because JSON has no NaN or infinity.
json pack_result(const Result& result, std::string& arrays) {
  if (const auto* text = std::get_if<std::string>(&result)) return {{"text", *text}};
  if (const auto* number = std::get_if<double>(&result)) {
    return {{"number", pack_array({1, 1, {*number}}, arrays)}};
  }
  const auto& numbers = std::get<std::vector<double>>(result);
  return {{"numbers", pack_array({std::ssize(numbers), 1, numbers}, arrays)}};
}

Result unpack_result(const json& entry, std::string_view arrays) {
  if (entry.contains("text")) return entry.at("text").get<std::string>();
  if (!entry.contains("number")) return unpack_array(entry.at("numbers"), arrays).values;
  const Array number = unpack_array(entry.at("number"), arrays);
  if (number.values.size() != 1) damaged("a number is not one value");
  return number.values[0];
}

json pack_state(const State& state, std::string& arrays) {
  json entry = {{"key", state.key},          {"parameter", state.parameter},
                {"item", state.item},        {"seed", state.seed},
                {"columns", state.columns},  {"arrays", json::object()},
                {"results", json::object()}, {"children", json::array()}};
  for (const auto& [key, array] : state.arrays) entry["arrays"][key] = pack_array(array, arrays);
  for (const auto& [key, result] : state.results)
    entry["results"][key] = pack_result(result, arrays);
  for (const auto& child : state.children) entry["children"].push_back(pack_state(child, arrays));
  return entry;
}

// `unclaimed` counts down the stored values, so that entries cannot multiply them by overlapping.
State unpack_state(const json& entry, std::string_view arrays, std::int64_t& unclaimed) {
  State state;
  state.key = entry.at("key");
  state.parameter = entry.at("parameter");
  state.item = whole<std::int64_t>(entry.at("item"));
  state.seed = whole<std::uint64_t>(entry.at("seed"));
  state.columns = whole<std::int64_t>(entry.at("columns"));
  const auto claim = [&](const std::vector<double>& values) {
    unclaimed -= std::ssize(values);
    if (unclaimed < 0) damaged("arrays overlap");
  };
  for (const auto& [key, array] : entry.at("arrays").items()) {
    claim((state.arrays[key] = unpack_array(array, arrays)).values);
  }
  for (const auto& [key, stored] : entry.at("results").items()) {
    const Result& result = state.results[key] = unpack_result(stored, arrays);
    if (const auto* numbers = std::get_if<std::vector<double>>(&result)) claim(*numbers);
  }
  for (const auto& child : entry.at("children")) {
    state.children.push_back(unpack_state(child, arrays, unclaimed));
  }
  return state;
}

Preamble checked_preamble(std::string_view bytes) {
  if (bytes.empty()) throw InputError("the file is empty; expected a model that a fit saved");
  if (!bytes.starts_with(magic.substr(0, bytes.size()))) {
    throw InputError("not a Propense model; expected the model.propense that a fit saved");
  }
  Preamble preamble{};
  if (bytes.size() < sizeof preamble) damaged("it is cut short");
  std::memcpy(&preamble, bytes.data(), sizeof preamble);
  if (preamble.version > model_format_version) {
    throw InputError(fmt::format(
        "the model is in format {}, and this Propense reads up to format {}; use a newer one",
        preamble.version, model_format_version));
  }
  if (preamble.version == 0) damaged("it has no format version");
  const std::uint64_t body = bytes.size() - sizeof preamble;
  if (preamble.header_bytes > body || preamble.array_bytes > body - preamble.header_bytes) {
    damaged("it is cut short");
  }
  if (preamble.checksum != checksum_of(bytes)) damaged("its checksum does not match");
  return preamble;
}

}  // namespace

std::string pack_model(const json& content, const State& state) {
  std::string arrays;
  const json document = {{"content", content}, {"state", pack_state(state, arrays)}};
  const std::string header = document.dump(-1, ' ', false, json::error_handler_t::replace);
  Preamble preamble{{}, model_format_version, 0, header.size(), arrays.size()};
  magic.copy(preamble.magic.data(), magic.size());
  std::string bytes(reinterpret_cast<const char*>(&preamble), sizeof preamble);
  bytes.append(header).append(arrays);
  preamble.checksum = checksum_of(bytes);
  std::memcpy(bytes.data(), &preamble, sizeof preamble);
  return bytes;
}

std::string read_model_bytes(const std::filesystem::path& file) {
  if (std::error_code absent; !std::filesystem::is_fifo(file, absent)) {
    std::string start = read_file(file, magic.size());
    if (start != magic) return start;
  }
  return read_file(file);
}

State unpack_model(std::string_view bytes, json& content) {
  const Preamble preamble = checked_preamble(bytes);
  const auto header = bytes.substr(sizeof preamble, preamble.header_bytes);
  const auto arrays = bytes.substr(sizeof preamble + header.size(), preamble.array_bytes);
  try {
    const auto limit_depth = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
      if (depth > depth_limit) damaged("its header is nested too deeply");
      return true;
    };
    json document = json::parse(header, limit_depth);
    content = std::move(document.at("content"));
    auto unclaimed = static_cast<std::int64_t>(arrays.size() / sizeof(double));
    return unpack_state(document.at("state"), arrays, unclaimed);
  } catch (const json::exception& error) {
    damaged(error.what());
  }
}

}  // namespace propense::runtime
