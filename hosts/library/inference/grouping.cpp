#include "inference/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "statistics/order.hpp"
#include "statistics/selection.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/words.hpp"

namespace propense::inference {
namespace {

constexpr std::size_t most_values = 6;  // a number with no more is like a category
constexpr std::size_t most_sparse_columns = 200;

std::string value_text(const tables::Column& column, double value) {
  if (std::isnan(value)) return "";
  if (column.kind == tables::ColumnKind::date) return tables::date_text(value);
  const bool is_long = std::abs(value) >= 1000 && std::abs(value) < 1e15;
  return is_long ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

// A value that few rows share is rounded, and the more the further out it lies.
std::string vague_text(const tables::Column& column, const std::vector<double>& sorted,
                       double value) {
  if (std::ssize(std::ranges::equal_range(sorted, value)) >= fewest_rows_shown)
    return value_text(column, value);
  const double spread = std::max({sorted[3 * sorted.size() / 4] - sorted[sorted.size() / 4],
                                  std::abs(value - sorted[sorted.size() / 2]), 1e-300});
  const double unit = std::pow(10, std::floor(std::log10(spread / 3)));
  return "about " + value_text(column, unit * std::round(value / unit) + 0.0);
}

// Those that have a number. Some ten thousand place the cuts well enough.
std::vector<std::int64_t> sampled_rows(const std::vector<double>& numbers) {
  std::vector<std::int64_t> rows(numbers.size());
  std::size_t count = 0;
  for (std::int64_t row = 0; row < std::ssize(numbers); ++row) {
    rows[count] = row;
    count += std::isnan(numbers[row]) ? 0 : 1;
  }
  const std::size_t stride = count / 10'000 + 1;
  for (std::size_t k = 0; k * stride < count; ++k) rows[k] = rows[k * stride];
  rows.resize((count + stride - 1) / stride);
  return rows;
}

// The groups have no names yet.
Grouping by_number(const tables::Column& column) {
  const std::vector<double>& numbers = column.numbers;
  const std::vector<double> values = runtime::select_rows(numbers, sampled_rows(numbers));
  std::set<double> different;
  for (std::size_t k = 0; k < values.size() && different.size() <= most_values; ++k)
    different.insert(values[k]);
  std::vector<double> cuts(different.begin(), different.end());  // each is the top of a group
  if (cuts.size() > most_values) {
    const auto last = static_cast<double>(values.size() - 1);
    cuts = statistics::values_at(values, {}, std::array{last / 4, last / 2, 3 * last / 4});
  }
  Grouping grouping{.groups = std::vector<Grouping::Group>(cuts.size() + 2)};
  grouping.groups.back().name = column.levels.empty() ? "(missing)" : "(a word, or missing)";
  grouping.group_of = [&numbers, cuts](std::int64_t row) -> std::size_t {
    if (std::isnan(numbers[row])) return cuts.size() + 1;
    std::size_t group = 0;
    for (const double cut : cuts) group += static_cast<std::size_t>(cut < numbers[row]);
    return group;
  };
  return grouping;
}

void name_number_groups(const tables::Column& column, Grouping& grouping) {
  const std::vector<double>& numbers = column.numbers;
  auto sorted = sampled_rows(numbers);
  std::ranges::stable_sort(sorted, {}, [&](std::int64_t row) { return numbers[row]; });
  const std::vector<double> values = runtime::select_rows(numbers, sorted);
  std::vector<std::int64_t> lowest(grouping.groups.size(), -1);
  std::vector<std::int64_t> highest = lowest;
  for (std::int64_t row = 0; row < std::ssize(numbers); ++row) {
    const std::size_t g = grouping.group_of(row);
    if (lowest[g] < 0 || numbers[row] < numbers[lowest[g]]) lowest[g] = row;
    if (highest[g] < 0 || numbers[row] > numbers[highest[g]]) highest[g] = row;
  }
  for (std::size_t g = 0; g + 1 < grouping.groups.size(); ++g) {
    if (lowest[g] < 0) continue;
    auto& [name, typical_row, vague_name, vague_typical] = grouping.groups[g];
    const std::string from = cell_text(column, lowest[g]);
    const std::string to = cell_text(column, highest[g]);
    name = from == to ? from : fmt::format("{} to {}", from, to);
    const auto members = std::ranges::equal_range(sorted, g, {}, grouping.group_of);
    if (!members.empty()) typical_row = members[std::ssize(members) / 2];
    const auto vague = [&](std::int64_t row) { return vague_text(column, values, numbers[row]); };
    if (std::ssize(members) >= fewest_rows_shown) vague_typical = vague(*typical_row);
    if (from == to) continue;
    // The least and the greatest value are not even hinted at.
    vague_name = numbers[highest[g]] >= values.back() ? vague(lowest[g]) + " or more"
                 : g == 0                             ? vague(highest[g]) + " or less"
                          : vague(lowest[g]) + " to " + vague(highest[g]);
  }
}

Grouping by_category(const tables::Column& column, std::size_t most_levels) {
  std::vector<std::int64_t> counts(column.levels.size());
  std::vector<std::int64_t> example(column.levels.size());
  for (std::int64_t row = 0; row < std::ssize(column.codes); ++row) {
    const auto code = column.codes[row];
    if (code != tables::Column::missing_code && counts[code]++ == 0) example[code] = row;
  }
  const auto named = statistics::largest(counts, most_levels);
  Grouping grouping;
  std::vector<std::size_t> group_of_level(counts.size(), named.size());
  for (const auto level : named) {
    group_of_level[level] = grouping.groups.size();
    const std::string& name = column.levels[level];
    grouping.groups.push_back(
        {name, example[level], "", counts[level] >= fewest_rows_shown ? name : ""});
  }
  grouping.groups.push_back({"(other)"});
  grouping.groups.push_back({"(missing)"});
  grouping.group_of = [&column, group_of_level, missing = named.size() + 1](std::int64_t row) {
    const auto code = column.codes[row];
    return code == tables::Column::missing_code ? missing : group_of_level[code];
  };
  return grouping;
}

// For all these columns in one pass.
std::vector<Grouping> by_presence(const tables::Table& table,
                                  const std::vector<std::int64_t>& columns) {
  const runtime::Matrix& x = table.sparse->matrix;
  std::vector<std::int64_t> place(x.columns, -1);
  for (std::int64_t k = 0; k < std::ssize(columns); ++k) place[columns[k]] = k;
  std::vector is_there(columns.size(), std::vector<bool>(x.rows));
  for (std::int64_t row = 0; row < x.rows; ++row) {
    runtime::for_each_entry(x.view(), row, [&](std::int64_t column, double value) {
      if (place[column] >= 0 && value != 0) is_there[place[column]][row] = true;
    });
  }
  std::vector<Grouping> all(columns.size(), {.groups = {{"zero"}, {"not zero"}}});
  for (std::size_t k = 0; k < all.size(); ++k) {
    auto& groups = all[k].groups;
    for (std::int64_t row = 0; row < x.rows; ++row) {
      groups[is_there[k][row] ? 1 : 0].typical_row = row;
      if (groups[0].typical_row && groups[1].typical_row) break;
    }
    all[k].column = columns[k];
    all[k].name = table.name(columns[k]);
    all[k].group_of = [bits = std::move(is_there[k])](std::int64_t row) -> std::size_t {
      return bits[row] ? 1 : 0;
    };
  }
  return all;
}

Grouping by_cells(const tables::Column& cells, std::size_t most_levels) {
  Grouping grouping = cells.kind == tables::ColumnKind::category ? by_category(cells, most_levels)
                                                                 : by_number(cells);
  grouping.name = cells.name;
  return grouping;
}

}  // namespace

Grouping group_by(const tables::Table& table, const std::string& name) {
  std::vector<std::string> names;
  std::vector<const tables::Column*> cells;
  for (const auto* part : {&table.columns, &table.for_groups, &table.left_out}) {
    for (const auto& column : *part) names.push_back(cells.emplace_back(&column)->name);
  }
  for (std::int64_t j = 0; table.sparse && j < table.width(); ++j) names.push_back(table.name(j));
  const auto place =
      tables::NameIndex(names, "the table").at(name, "for " + runtime::setting("data.by"));
  if (table.sparse) return by_presence(table, {place})[0];
  if (cells[place]->numbers.empty() && cells[place]->codes.empty()) {
    throw InputError(runtime::setting("data.by") + ": column " + runtime::in_quotes(name) +
                     " has too many different values");
  }
  Grouping grouping = by_cells(*cells[place], 100);
  if (cells[place]->kind != tables::ColumnKind::category)
    name_number_groups(*cells[place], grouping);
  grouping.column = place < table.width() ? place : -1;
  return grouping;
}

std::vector<Grouping> groupings_of(const tables::Table& table, runtime::ThreadPool& pool) {
  if (table.sparse)
    return by_presence(table,
                       statistics::fullest_columns(table.sparse->matrix, most_sparse_columns));
  std::vector<Grouping> all(table.width());
  pool.parallel_for(table.width(), [&](std::int64_t j) {
    if (table.columns[j].is_text) return;
    all[j] = by_cells(table.columns[j], 12);
    all[j].column = j;
  });
  std::erase_if(all, [](const Grouping& grouping) { return !grouping.group_of; });
  return all;
}

void name_groups(const tables::Table& table, Grouping& grouping) {
  if (!table.sparse && table.columns[grouping.column].kind != tables::ColumnKind::category)
    name_number_groups(table.columns[grouping.column], grouping);
}

std::string cell_text(const tables::Column& column, std::int64_t row) {
  if (const auto word = column.word_at(row); column.numbers.empty() || !word.empty())
    return std::string(word);
  return value_text(column, column.numbers[row]);
}

}  // namespace propense::inference
