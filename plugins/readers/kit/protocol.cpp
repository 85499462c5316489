#include "kit/protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace propense::readers {

std::int64_t Request::allowance(std::int64_t times) const {
  namespace fs = std::filesystem;
  std::uintmax_t size = fs::is_directory(file) ? 0 : fs::file_size(file);
  std::error_code no_folder;
  for (const auto& part : fs::recursive_directory_iterator(file, no_folder))
    size += part.is_regular_file() ? part.file_size() : 0;
  return std::max<std::int64_t>(256 << 20, times * static_cast<std::int64_t>(size));
}

void Request::refuse_encoding() const {
  if (!encoding.empty())
    throw Refusal("the file states its own encoding; leave out `data.encoding`");
}

void send(const Description& description) {
  nlohmann::json line = {{"rows", description.rows}, {"warnings", description.warnings}};
  for (const auto& [name, is_category, levels, is_text, role] : description.columns) {
    line["columns"].push_back({{"name", name},
                               {"category", is_category},
                               {"levels", levels},
                               {"text", is_text},
                               {"role", role}});
  }
  if (!description.weight.empty()) line["weight"] = description.weight;
  if (!description.sheet.empty()) {
    line["sheet"] = description.sheet;
    line["other_sheets"] = description.other_sheets;
  }
  send(line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void send(std::string_view rows) {
  if (std::fwrite(rows.data(), 1, rows.size(), stdout) != rows.size() || std::fflush(stdout) != 0)
    throw Refusal("the rows could not be handed over");
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view padding = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string name_key(std::string_view name) {
  std::string key(trimmed(name));
  for (char& c : key) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return key;
}

bool lists(std::span<const std::string> names, std::string_view name) {
  return std::ranges::find(names, name_key(name), name_key) != names.end();
}

std::string examples(std::span<const std::string> names) {
  constexpr std::size_t shown = 8;
  std::string text;
  for (const auto& name : names.first(std::min(shown, names.size())))
    text += fmt::format("{}'{}'", text.empty() ? "" : ", ", name);
  return names.size() > shown ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

void refuse_size(std::int64_t allowance) {
  throw Refusal(fmt::format(
      "it unpacks to more than {} MB, the limit for a file of its size; if it is sound, export it "
      "as CSV",
      allowance >> 20));
}

}  // namespace propense::readers
