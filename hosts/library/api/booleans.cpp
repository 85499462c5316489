#include "api/booleans.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "runtime/config.hpp"
#include "tables/cells/words.hpp"

namespace propense::detail {
namespace {

using FittedColumn = tables::Encoder::Source;
using GivenColumn = TableState::Column;

bool is_true_or_false(const std::string& text) {
  const std::string word = tables::folded(text);
  return word == "true" || word == "false";
}

std::optional<bool> boolean_in(const std::string& text) {
  if (is_true_or_false(text)) return tables::folded(text) == "true";
  const auto number = runtime::parse_number(text);
  return number == 0.0 || number == 1.0 ? std::optional(number == 1.0) : std::nullopt;
}

bool has_boolean_level(const FittedColumn& fitted) {
  return !fitted.is_text && std::ranges::any_of(fitted.levels, is_true_or_false);
}

GivenColumn numbers_as_texts(const std::vector<double>& numbers) {
  GivenColumn column{GivenColumn::Given::texts};
  std::map<double, std::int32_t> code_of;
  for (const double number : numbers) {
    if (std::isnan(number)) {
      column.codes.push_back(-1);
      continue;
    }
    const auto [entry, is_new] = code_of.try_emplace(number, std::ssize(column.texts));
    if (is_new) column.texts.push_back(fmt::format("{}", number));
    column.codes.push_back(entry->second);
  }
  return column;
}

void respell(std::string& text, const FittedColumn& fitted) {
  const auto value = boolean_in(text);
  if (!value || std::ranges::count(fitted.levels, text) > 0) return;
  const auto level = std::ranges::find(fitted.levels, value, boolean_in);
  if (level != fitted.levels.end()) text = *level;
  if (fitted.kind == tables::ColumnKind::number) text = *value ? "1" : "0";
}

void split_into_columns(TableState& table, const propense_matrix& matrix) {
  std::vector<std::vector<double>> numbers(matrix.columns, std::vector<double>(table.rows));
  for (std::int64_t row = 0; row < table.rows; ++row) {
    runtime::for_each_entry(matrix, row, [&](auto j, double value) { numbers.at(j)[row] = value; });
  }
  for (auto& column : numbers)
    table.columns.push_back(
        std::make_shared<GivenColumn>(GivenColumn{.numbers = std::move(column)}));
}

}  // namespace

TableState with_booleans_as_fitted(TableState table, const std::vector<FittedColumn>& sources) {
  if (table.matrix) {
    const bool is_named = std::ssize(table.names) == table.matrix->columns;
    if (!is_named || std::ranges::none_of(sources, has_boolean_level)) return table;
    split_into_columns(table, *table.matrix);
    table.matrix.reset();
  }
  const tables::NameIndex index(table.names, "the table");
  for (const auto& fitted : sources) {
    const auto place = index.find(fitted.name);
    if (!place || fitted.is_text) continue;
    auto& given = table.columns[*place];
    if (!has_boolean_level(fitted) && std::ranges::none_of(given->texts, is_true_or_false))
      continue;
    auto column = std::make_shared<GivenColumn>(
        given->given == GivenColumn::Given::numbers ? numbers_as_texts(given->numbers) : *given);
    for (auto& text : column->texts) respell(text, fitted);
    given = std::move(column);
  }
  return table;
}

}  // namespace propense::detail
