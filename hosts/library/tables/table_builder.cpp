#include "tables/table_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/memory.hpp"
#include "runtime/text.hpp"
#include "tables/cells/typing.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"
#include "tables/screening.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

void check_names(const std::vector<std::string>& names, const DataSpec& spec) {
  const NameIndex index(names, "the table");
  for (const auto& name : names) index.find(name);
  for (const auto& name : spec.ignore) index.at(name, "to ignore");
  for (const auto& name : spec.numeric) index.at(name, "to read as numbers");
  for (const auto& name : spec.categorical) index.at(name, "to read as categories");
  for (const auto& name : spec.text) index.at(name, "to read as text");
}

runtime::Matrix checked_sparse_copy(const propense_matrix& x) {
  if (x.columns > limits::sparse_columns) {
    throw InputError(fmt::format("the matrix has {} columns, and the limit is {}", x.columns,
                                 limits::sparse_columns));
  }
  runtime::Matrix copy{x.rows, x.columns, {}, {0}, {}};
  for (std::int64_t row = 0; row < x.rows; ++row) {
    if (x.row_starts[row] < 0 || x.row_starts[row + 1] < x.row_starts[row]) {
      throw InputError(
          fmt::format("row {}: the row starts of a sparse matrix must not fall", row + 1));
    }
  }
  const auto entries = x.rows == 0 ? 0 : x.row_starts[x.rows] - x.row_starts[0];
  copy.values.reserve(entries);
  copy.column_indices.reserve(entries);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    std::int64_t least = 0;
    runtime::for_each_entry(x, row, [&](std::int64_t j, double value) {
      if (j < least || j >= x.columns) {
        throw InputError(fmt::format(
            "row {}: the column indices of a sparse matrix must rise, from 0 to at most {}",
            row + 1, x.columns - 1));
      }
      if (!std::isfinite(value)) {
        throw InputError(fmt::format("row {}: column {}: a sparse matrix must be finite, not {}",
                                     row + 1, j + 1, value));
      }
      least = j + 1;
      copy.column_indices.push_back(j);
      copy.values.push_back(value);
    });
    copy.row_starts.push_back(std::ssize(copy.values));
  }
  return copy;
}

Table sparse_table(const propense_matrix& x, const std::vector<std::string>& names,
                   const DataSpec& spec) {
  if (!spec.categorical.empty() || !spec.text.empty())
    throw InputError("a sparse matrix cannot have categorical columns, or text");
  check_names(names, {});
  Table table{.rows = x.rows,
              .sparse = SparseColumns{checked_sparse_copy(x), names},
              .named = !names.empty(),
              .scale = spec.scale};
  const NameIndex index(names, "the table");
  std::vector<std::int64_t> ignored;
  ignored.reserve(spec.ignore.size());
  for (const auto& name : spec.ignore) {
    ignored.push_back(table.named ? index.at(name, "to ignore")
                                  : numbered_column(name, 1, x.columns, "to ignore"));
  }
  clear_columns(table.sparse->matrix, ignored);
  return table;
}

}  // namespace

TableBuilder::TableBuilder(std::int64_t rows, DataSpec spec)
    : spec_(std::move(spec)),
      table_{.rows = rows,
             .match_case = spec_.match_case,
             .scale_indicators = spec_.scale_indicators,
             .scale = spec_.scale} {}

bool TableBuilder::accepts(const std::string& name, std::size_t length) {
  if (std::cmp_not_equal(length, table_.rows)) {
    throw InputError(fmt::format("column {} has {} values, and the table {}", in_quotes(name),
                                 length, counted(table_.rows, "row")));
  }
  if (std::ssize(names_) == limits::columns) {
    throw InputError(
        fmt::format("the table has more than the limit of {} columns", limits::columns));
  }
  if (!runtime::is_utf8(name)) throw InputError("the name " + in_quotes(name) + " is not UTF-8");
  names_.push_back(name);
  return !lists(spec_.ignore, name) || lists(spec_.by, name);
}

void TableBuilder::add(RawColumn raw, std::string name, bool categorical) {
  Expectation expected = expectation_for(std::move(name), spec_);
  const bool declared = expected.quantity || expected.kind;
  if (categorical && !expected.quantity) expected.kind = ColumnKind::category;
  Column column = typed_column(std::move(raw), expected, memory_rules(spec_), warnings_);
  if (lists(spec_.ignore, column.name)) return table_.for_groups.push_back(std::move(column));
  column.why_left_out = reason_to_leave_out(column, declared || !table_.named);
  place_column(table_, std::move(column), warnings_);
}

void TableBuilder::add_numbers(std::string name, std::span<const double> values) {
  if (!accepts(name, values.size())) return;
  RawColumn raw{.cells = {values.begin(), values.end()}};
  for (std::int64_t row = 0; row < table_.rows; ++row) {
    double& cell = raw.cells[row];
    if (std::isinf(cell))
      memory_rules(spec_).fail(row, name, "expected a finite number, or NaN if missing");
    if (std::isnan(cell)) cell = blank_cell;  // R's NA is a NaN with a payload
  }
  add(std::move(raw), std::move(name), false);
}

void TableBuilder::add_categories(std::string name, std::span<const std::int32_t> codes,
                                  std::span<const std::string> levels) {
  add_coded(std::move(name), codes, levels, true);
}

void TableBuilder::add_texts(std::string name, std::span<const std::int32_t> codes,
                             std::span<const std::string> texts) {
  add_coded(std::move(name), codes, texts, false);
}

void TableBuilder::add_coded(std::string name, std::span<const std::int32_t> codes,
                             std::span<const std::string> texts, bool categorical) {
  if (!accepts(name, codes.size())) return;
  RawColumn raw{.cells = std::vector(codes.size(), blank_cell)};
  std::vector<double> cell_of(texts.size(), 0);
  for (std::int64_t row = 0; row < table_.rows; ++row) {
    const auto code = codes[row];
    if (code < 0) continue;
    if (code >= std::ssize(texts)) {
      memory_rules(spec_).fail(
          row, name,
          fmt::format("the code {} is past the {}", code, counted(std::ssize(texts), "level")));
    }
    if (cell_of[code] == 0) {
      if (!runtime::is_utf8(texts[code]))
        memory_rules(spec_).fail(row, name, "the text is not UTF-8");
      cell_of[code] = word_cell(raw.words.code(texts[code]));
    }
    raw.cells[row] = cell_of[code];
  }
  add(std::move(raw), std::move(name), categorical);
}

Table TableBuilder::finish(Notices& warnings) && {
  check_names(names_, spec_);
  warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
  return std::move(table_);
}

Table table_from_matrix(const propense_matrix& x, const std::vector<std::string>& names,
                        Notices& warnings, const DataSpec& spec) {
  if (x.rows < 0 || x.columns < 0) throw InputError("the matrix has a negative size");
  if (!names.empty() && std::ssize(names) != x.columns) {
    throw InputError(
        fmt::format("{} for {}", counted(std::ssize(names), "name"), counted(x.columns, "column")));
  }
  if (x.layout == PROPENSE_SPARSE_ROWS) return sparse_table(x, names, spec);
  runtime::require_memory(8.0 * static_cast<double>(x.rows) * static_cast<double>(x.columns),
                          "a copy of the matrix");
  TableBuilder builder(x.rows, spec);
  builder.table_.named = !names.empty();
  // A cache line's worth of columns at a time, so that a matrix in row order is read only once.
  constexpr std::int64_t group = 8;
  std::vector<double> buffer(std::min(group, x.columns) * x.rows);
  for (std::int64_t first = 0; first < x.columns; first += group) {
    const auto count = std::min(group, x.columns - first);
    for (std::int64_t row = 0; row < x.rows; ++row) {
      for (std::int64_t k = 0; k < count; ++k) {
        buffer[k * x.rows + row] = x.values[row * x.row_stride + (first + k) * x.column_stride];
      }
    }
    for (std::int64_t k = 0; k < count; ++k) {
      builder.add_numbers(names.empty() ? numbered_name(first + k + 1) : names[first + k],
                          std::span(buffer).subspan(k * x.rows, x.rows));
    }
  }
  return std::move(builder).finish(warnings);
}

}  // namespace propense::tables
