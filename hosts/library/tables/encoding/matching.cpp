#include "tables/encoding/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "tables/cells/typing.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

constexpr std::string_view purpose = "that the model was fitted on";

std::deque<Column> dense_columns(const Table& table) {
  const runtime::Matrix& x = table.sparse->matrix;
  runtime::require_memory(8.0 * static_cast<double>(x.rows) * static_cast<double>(x.columns),
                          "a dense copy of the sparse table");
  std::deque<Column> columns;
  for (std::int64_t j = 0; j < x.columns; ++j) {
    columns.push_back({.name = table.name(j), .numbers = std::vector<double>(x.rows)});
  }
  for (std::int64_t row = 0; row < x.rows; ++row) {
    runtime::for_each_entry(x.view(), row,
                            [&](auto j, double value) { columns[j].numbers[row] = value; });
  }
  return columns;
}

std::optional<double> level_number(std::string_view level) {
  if (const auto value = boolean_in(folded(level))) return value;
  auto number = parse_number(level, DecimalMark::point);
  if (!number) number = parse_number(level, DecimalMark::comma);
  return number ? std::optional(number->value) : std::nullopt;
}

}  // namespace

void expect_width(std::int64_t found, std::int64_t expected) {
  if (found == expected) return;
  throw InputError(fmt::format("the matrix has {}, and the model was fitted on {}",
                               counted(found, "column"), expected));
}

MatchedColumns::MatchedColumns(const std::vector<Encoder::Source>& sources,
                               std::int64_t unnamed_width, const Table& table) {
  if (table.sparse) converted_ = dense_columns(table);
  std::vector<const Column*> offered;
  offered.reserve(table.width() + table.left_out.size());
  for (const auto& column : converted_) offered.push_back(&column);
  for (const auto& column : table.columns) offered.push_back(&column);
  // What looks like an id in these rows may not have in training.
  for (const auto& column : table.left_out) {
    if (std::ssize(column.numbers) + std::ssize(column.codes) == table.rows)
      offered.push_back(&column);
  }
  std::vector<std::string> names(offered.size());
  std::ranges::transform(offered, names.begin(), &Column::name);
  const NameIndex index(std::move(names), "the table");

  if (!table.named)
    expect_width(std::ssize(offered), unnamed_width > 0 ? unnamed_width : std::ssize(sources));
  const bool by_position = !table.named && unnamed_width == 0;
  for (std::int64_t k = 0; k < std::ssize(sources); ++k) {
    const auto place = index.at(by_position ? numbered_name(k + 1) : sources[k].name, purpose);
    columns_.push_back(&of_kind(*offered[place], sources[k]));
  }
}

const Column& MatchedColumns::of_kind(const Column& column, const Encoder::Source& source) {
  const bool is_category = column.kind == ColumnKind::category;
  if (is_category == (source.kind == ColumnKind::category)) return column;
  RawColumn raw{.cells = column.numbers};
  for (const auto code : column.codes) {
    raw.cells.push_back(code < 0 ? blank_cell : word_cell(raw.words.code(column.levels[code])));
  }
  const DataSpec spec;
  const auto place = [](std::int64_t row) { return fmt::format("row {}", row + 1); };
  Notices no_warnings;
  const Expectation expected{.name = column.name, .kind = source.kind};
  return converted_.emplace_back(
      typed_column(std::move(raw), expected, {spec, DecimalMark::point, place}, no_warnings));
}

std::vector<std::int32_t> match_levels(const Encoder::Source& source, const Column& column,
                                       bool match_case) {
  std::unordered_map<std::string_view, std::int32_t> by_spelling;
  std::unordered_map<std::string, std::int32_t> by_word;
  for (std::int32_t level = 0; level < std::ssize(source.levels); ++level) {
    by_spelling.emplace(source.levels[level], level);
    by_word.emplace(folded(source.levels[level], match_case), level);
  }
  // Another program may have saved the level 1 as 1.0, or True as 1.
  std::optional<std::unordered_map<double, std::int32_t>> by_number;
  const auto find_number = [&](double value) {
    if (!by_number) {
      by_number.emplace();
      for (std::int32_t level = 0; level < std::ssize(source.levels); ++level) {
        if (const auto number = level_number(source.levels[level]))
          by_number->emplace(*number, level);
      }
    }
    const auto found = by_number->find(value);
    return found == by_number->end() ? new_level : found->second;
  };
  std::vector<std::int32_t> places;
  places.reserve(column.levels.size());
  for (const auto& level : column.levels) {
    if (const auto same = by_spelling.find(level); same != by_spelling.end()) {
      places.push_back(same->second);
    } else if (const auto found = by_word.find(folded(level, match_case)); found != by_word.end()) {
      places.push_back(found->second);
    } else {
      const auto number = level_number(level);
      places.push_back(number ? find_number(*number) : new_level);
    }
  }
  return places;
}

std::vector<std::int64_t> match_sparse_columns(const Encoder::SparseSource& source,
                                               const Table& table) {
  const auto width = std::ssize(source.deviations);
  std::vector<std::int64_t> places(table.width(), -1);
  if (table.named && !source.names.empty()) {
    const NameIndex index(table.sparse->names, "the table");
    for (std::int64_t j = 0; j < width; ++j) places[index.at(source.names[j], purpose)] = j;
    return places;
  }
  // A LIBSVM file is only as wide as its last entry.
  const bool may_differ =
      table.sparse->first_index || (source.first_index && table.width() > width);
  if (!may_differ) expect_width(table.width(), width);
  for (std::int64_t j = 0; j < std::min(width, table.width()); ++j) places[j] = j;
  return places;
}

}  // namespace propense::tables
