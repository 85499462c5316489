// JSON Lines. The file is read twice, since any line may bring a new key.
#include <fmt/format.h>

#include <fstream>
#include <functional>
#include <unordered_map>
#include <utility>

#include "jsonl/json_lines.hpp"
#include "kit/cells.hpp"
#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

using Kind = JsonCell::Kind;

// Every row is spelt out to the width of the table.
constexpr std::int64_t most_unpacking = 1'000;

void for_each_row(const Request& request, const std::function<void(std::vector<JsonCell>)>& take) {
  std::ifstream in(request.file, std::ios::binary);
  std::int64_t number = 1;
  for (std::string line; std::getline(in, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    try {
      take(cells_of_line(std::move(line)));
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("line {}: {}", number, refusal.what()));
    }
  }
}

}  // namespace

void read(const Request& request) {
  struct Key {
    std::size_t place;
    std::int64_t last_row = 0;
    bool has_texts = false, has_others = false;
  };
  std::unordered_map<std::string, Key> keys;
  Description description;
  for_each_row(request, [&](const auto& cells) {
    ++description.rows;
    for (const JsonCell& cell : cells) {
      Key& key = keys.try_emplace(cell.name, Key{keys.size()}).first->second;
      if (std::exchange(key.last_row, description.rows) == description.rows)
        throw Refusal(fmt::format("the key '{}' is given twice", cell.name));
      if (cell.kind != Kind::null)
        (cell.kind == Kind::text ? key.has_texts : key.has_others) = true;
    }
  });
  if (keys.empty()) throw Refusal("the file holds no table: it has no keys");
  description.columns.resize(keys.size());
  for (const auto& [name, key] : keys)
    description.columns[key.place] = {.name = name, .is_text = key.has_texts && !key.has_others};
  send(description);

  RowWriter out(request.decimal_comma, request.allowance(most_unpacking));
  for_each_row(request, [&](const auto& cells) {
    std::vector<const JsonCell*> row(keys.size());
    for (const JsonCell& cell : cells) row[keys.at(cell.name).place] = &cell;
    for (const JsonCell* cell : row) {
      if (cell == nullptr) {
        out.blank();
      } else {
        cell->kind == Kind::number ? out.spelt_number(cell->text) : out.text(cell->text);
      }
    }
    out.end_row();
  });
  out.flush();
}

}  // namespace propense::readers
