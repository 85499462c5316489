#include "tables/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/no_data.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

// In fewer rows, a real feature can be all different by chance.
constexpr std::int64_t telling_rows = 30;

bool has_id_name(const std::string& name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"id", "index", "idx", "row", "rowid", "rownames", "key", "uuid", "guid", "#", "unnamed: 0"});
  const std::string word = folded(name);
  if (std::ranges::find(names, word) != names.end()) return true;
  return std::ranges::any_of(std::string_view("_ .-"), [&](char mark) {
    return word.ends_with(std::string{mark} + "id") || word.starts_with(std::string("id") + mark);
  });
}

// Whole numbers, all different, that are named as an id or nearly fill their range.
bool is_numeric_id(const Column& column, bool id_name) {
  std::vector<double> without_words;
  for (std::size_t row = 0; row < column.codes.size(); ++row) {
    if (column.codes[row] < 0) without_words.push_back(column.numbers[row]);
  }
  const auto& numbers = column.codes.empty() ? column.numbers : without_words;
  if (std::ssize(numbers) < (id_name ? 2 : telling_rows)) return false;
  if (!std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); })) return false;
  const auto [least, most] = std::ranges::minmax(numbers);
  const double range = most - least + 1;
  const auto rows = static_cast<double>(numbers.size());
  if (range < rows || (!id_name && range > 2 * rows)) return false;
  std::vector<double> sorted = numbers;
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

std::string reason_against_category(const Column& column, bool declared, bool id_name) {
  const auto levels = std::ssize(column.levels);
  if (declared && levels > limits::levels) {
    throw InputError(fmt::format("column {} has {} categories, and the limit is {}",
                                 in_quotes(column.name), levels, limits::levels));
  }
  const auto filled =
      std::ssize(column.codes) - std::ranges::count(column.codes, Column::missing_code);
  const bool varied = levels > limits::guessed_levels ||
                      (levels >= telling_rows && 2 * levels > filled) ||
                      (id_name && levels > 1 && levels == filled);
  if (declared || !varied) return "";
  return fmt::format("with {} different values in {} it looks like an id or free text", levels,
                     counted(filled, "cell"));
}

}  // namespace

Notices blank_codes(Column& column) {
  Notices said;
  for (const double code : column.no_data) {
    const auto rows = std::ranges::count(column.numbers, code);
    if (rows == 0) continue;
    std::ranges::replace(column.numbers, code, blank_cell);
    said.push_back({"code_for_no_data",
                    {{"rows", counted(rows, "row")}, {"value", number_text(code)}},
                    column.name});
  }
  return said;
}

void screen(Column& column, const Assignment::Feature& feature, const Layout& layout,
            const DataSpec& spec, Notices& warnings) {
  if (column.kind == ColumnKind::number && !lists(spec.keep, column.name)) {
    const auto* known = spec.earlier ? spec.earlier->source_named(column.name) : nullptr;
    column.no_data = known != nullptr ? known->no_data : codes_for_no_data(column.numbers);
    std::ranges::move(blank_codes(column), std::back_inserter(warnings));
  }
  const bool is_unnamed = layout.columns[feature.field].is_unnamed;
  const bool index = is_unnamed && feature.field == 0;
  const bool id_name = index || has_id_name(column.name);
  std::string& reason = column.why_left_out;
  const char* code = "left_out";
  if (column.levels.empty() &&
      std::ranges::all_of(column.numbers, [](double x) { return std::isnan(x); })) {
    if (reason.empty()) reason = "it has no values";
  } else if (column.kind == ColumnKind::category && !column.is_text) {
    reason = reason_against_category(column, feature.declared, id_name);
    code = "left_out_words";
  } else if (column.kind == ColumnKind::number && !feature.declared &&
             is_numeric_id(column, id_name)) {
    reason = index ? "it has no name, and looks like a row index" : "it looks like an id";
    code = "left_out_numbers";
  }
  if (!reason.empty()) warnings.push_back({code, {{"reason", reason}}, column.name});
  if (reason.empty() && is_unnamed) warnings.push_back({"unnamed_feature", {}, column.name});
}

Notices words_among_numbers(const Table& table) {
  std::vector<const Column*> mixed;
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (column.kind == ColumnKind::category || column.levels.empty()) continue;
    mixed.push_back(&column);
    names.push_back(in_quotes(column.name));
  }
  if (mixed.empty()) return {};
  return {{"words_among_numbers",
           {{"columns", (names.size() == 1 ? "column " : "columns ") + runtime::joined(names)},
            {"cell", Notice::Cell{mixed[0]->levels[0]}}},
           mixed[0]->name}};
}

}  // namespace propense::tables
