#include "tables/screening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/words.hpp"
#include "tables/encoding/taming.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

// In fewer rows, a real feature can be all different by chance.
constexpr std::int64_t telling_rows = 30;
constexpr std::size_t most_warnings = 10;  // of one kind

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
bool is_numeric_id(const std::vector<double>& numbers, bool id_name) {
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

// The values that a column takes on the rows of one class.
struct Span {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  bool missing = false;

  bool is_apart_from(const Span& other) const {
    return !(missing && other.missing) && (most < other.least || other.most < least);
  }
  bool is_one_value() const { return missing ? most < least : most == least; }
};

enum class Leak { none, copy, separation };

Leak leak_of_numbers(const std::vector<double>& numbers, const std::vector<double>& label) {
  std::array<Span, 2> spans;
  for (std::size_t row = 0; row < label.size(); ++row) {
    Span& span = spans[label[row] == 1 ? 1 : 0];
    span.missing = span.missing || std::isnan(numbers[row]);
    span.least = std::min(span.least, numbers[row]);
    span.most = std::max(span.most, numbers[row]);
    if (!spans[0].is_apart_from(spans[1])) return Leak::none;
  }
  return spans[0].is_one_value() && spans[1].is_one_value() ? Leak::copy : Leak::separation;
}

Leak leak_of_category(const Column& column, const std::vector<double>& label) {
  std::vector<double> label_of(column.levels.size() + 1, -1);
  for (std::size_t row = 0; row < label.size(); ++row) {
    double& known = label_of[column.codes[row] + 1];
    if (known >= 0 && known != label[row]) return Leak::none;
    known = label[row];
  }
  const auto values = std::ssize(label_of) - std::ranges::count(label_of, -1);
  return values == 2 ? Leak::copy : Leak::separation;
}

// A sparse column gives the label away if it is filled on just the rows of one class.
std::vector<Leak> leaks_of_sparse(const runtime::Matrix& x, const std::vector<double>& label) {
  std::vector<std::array<std::int32_t, 2>> filled(x.columns);
  std::array<std::int32_t, 2> rows{};
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const int side = label[row] == 1 ? 1 : 0;
    ++rows[side];
    runtime::for_each_entry(x.view(), row,
                            [&](auto j, double value) { filled[j][side] += value != 0 ? 1 : 0; });
  }
  std::vector<Leak> leaks(x.columns);
  for (std::int64_t j = 0; j < x.columns; ++j) {
    if (filled[j] == std::array{rows[0], 0} || filled[j] == std::array{0, rows[1]})
      leaks[j] = Leak::copy;
  }
  return leaks;
}

}  // namespace

void screen(Column& column, bool declared, bool index, Notices& warnings) {
  const bool id_name = index || has_id_name(column.name);
  std::string& reason = column.why_left_out;
  const char* code = "left_out";
  if (column.levels.empty() &&
      std::ranges::all_of(column.numbers, [](double x) { return std::isnan(x); })) {
    if (reason.empty()) reason = "it has no values";
  } else if (column.kind == ColumnKind::category && !column.is_text) {
    reason = reason_against_category(column, declared, id_name);
    code = "left_out_words";
  } else if (column.kind == ColumnKind::number && !declared &&
             is_numeric_id(column.numbers, id_name)) {
    reason = index ? "it has no name, and looks like a row index" : "it looks like an id";
    code = "left_out_numbers";
  }
  if (!reason.empty()) warnings.push_back({code, {{"reason", reason}}, column.name});
}

Notices group_repeated_ids(Dataset& data) {
  if (!data.facts.group.empty()) return {};
  std::vector<double> codes(data.ids.size());
  std::vector<std::pair<double, std::int64_t>> sorted;
  for (std::int64_t row = 0; row < data.ids.size(); ++row) {
    codes[row] = name_code(data.ids[row]);
    if (!std::isnan(codes[row])) sorted.emplace_back(codes[row], row);
  }
  std::ranges::sort(sorted);
  std::int64_t repeats = 0;
  std::int64_t first = data.rows;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    const auto& [code, row] = sorted[k];
    if (code != sorted[k - 1].first || data.ids[row] != data.ids[sorted[k - 1].second]) continue;
    ++repeats;
    first = std::min(first, row);
  }
  if (repeats == 0) return {};
  data.facts.group = std::move(codes);
  return {
      {"repeated_ids",
       {{"rows", counted(repeats, "row")}, {"cell", Notice::Cell{std::string(data.ids[first])}}},
       data.id_name}};
}

std::int64_t numbered_column(std::string_view name, std::int64_t first_index, std::int64_t width,
                             std::string_view purpose) {
  const std::string word = folded(name);
  const auto index = runtime::parse_integer(word.substr(word.starts_with("column") ? 6 : 0));
  if (index && *index >= first_index && *index - first_index < width) return *index - first_index;
  throw InputError(fmt::format("no column {} {}; those of this sparse table are {} to {}",
                               in_quotes(name), purpose, numbered_name(first_index),
                               numbered_name(first_index + width - 1)));
}

void clear_columns(runtime::Matrix& sparse, const std::vector<std::int64_t>& columns) {
  if (columns.empty()) return;
  std::vector<bool> cleared(sparse.columns);
  for (const auto column : columns) cleared[column] = true;
  std::int64_t kept = 0;
  for (std::int64_t row = 0, k = 0; row < sparse.rows; ++row) {
    for (; k < sparse.row_starts[row + 1]; ++k) {
      if (cleared[sparse.column_indices[k]]) continue;
      sparse.column_indices[kept] = sparse.column_indices[k];
      sparse.values[kept++] = sparse.values[k];
    }
    sparse.row_starts[row + 1] = kept;
  }
  sparse.column_indices.resize(kept);
  sparse.values.resize(kept);
}

Notices code_warnings(const Table& features, runtime::ThreadPool& pool) {
  Notices warnings(features.columns.size());
  pool.parallel_for(std::ssize(warnings), [&](std::int64_t j) {
    const Column& column = features.columns[j];
    if (column.kind != ColumnKind::number) return;
    for (const auto& [value, rows] : suspected_codes(column.numbers)) {
      if (value == 0) continue;  // `missing` would take it out of every column
      warnings[j] = {"suspected_code",
                     {{"rows", counted(rows, "row")}, {"value", number_text(value)}},
                     column.name};
    }
  });
  std::erase_if(warnings, [](const Notice& notice) { return notice.code.empty(); });
  warnings.resize(std::min(warnings.size(), most_warnings));
  return warnings;
}

Notices leak_warnings(const Table& features, const std::vector<double>& label,
                      runtime::ThreadPool& pool) {
  const auto labeled = std::ranges::count(label, 1.0);
  const auto smaller_class = std::min(labeled, std::ssize(label) - labeled);
  if (smaller_class < 2) return {};
  auto leaks = features.sparse ? leaks_of_sparse(features.sparse->matrix, label)
                               : std::vector<Leak>(features.columns.size());
  pool.parallel_for(std::ssize(features.columns), [&](std::int64_t j) {
    const Column& column = features.columns[j];
    if (column.is_text) return;
    leaks[j] = column.kind == ColumnKind::category ? leak_of_category(column, label)
                                                   : leak_of_numbers(column.numbers, label);
  });
  Notices warnings;
  constexpr std::int64_t beyond_chance = 5;  // rows of each class
  for (std::int64_t j = 0; j < std::ssize(leaks) && warnings.size() < most_warnings; ++j) {
    if (leaks[j] == Leak::none || (leaks[j] == Leak::separation && smaller_class < beyond_chance))
      continue;
    warnings.push_back(
        {leaks[j] == Leak::copy ? "copy_of_label" : "separates_label", {}, features.name(j)});
  }
  return warnings;
}

}  // namespace propense::tables
