// Feature columns with their types, before encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/matrix.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

enum class ColumnKind { number, date, category };

std::string_view name_of(ColumnKind kind);

struct Column {
  static constexpr std::int32_t missing_code = -1;

  std::string name{};
  ColumnKind kind = ColumnKind::number;
  std::vector<double> numbers{};  // one a row, NaN if missing; a date is days since 1970
  // One a row: a place in `levels`. Numbers and dates have them if words stand among them.
  std::vector<std::int32_t> codes{};
  std::vector<std::string> levels{};        // sorted, whatever the order of the rows
  DateOrder date_order = DateOrder::guess;  // if the dates were written as 31/01/2024
  std::optional<std::string> unit{};  // "%", "$" or ""; unset if no cell shows one way or the other
  std::string why_left_out{};         // empty for a feature
  bool is_text = false;           // a category whose levels are whole texts, to be split into words
  std::vector<double> no_data{};  // codes, such as -9999, that were read as missing

  // Empty for a number or a missing cell.
  std::string_view word_at(std::int64_t row) const {
    return codes.empty() || codes[row] < 0 ? std::string_view() : levels[codes[row]];
  }
};

// Numbers that are mostly zero. They are never made dense or centred.
struct SparseColumns {
  runtime::Matrix matrix{};
  std::vector<std::string> names{};  // if empty: column1, column2, ...
  // The index that a LIBSVM file gives the first column, 0 or 1. Unset for a matrix.
  std::optional<std::int64_t> first_index{};
};

struct Table {
  std::int64_t rows = 0;
  std::vector<Column> columns{};  // in the order of the file; none if `sparse` is set
  std::optional<SparseColumns> sparse{};
  std::vector<Column> left_out{};    // id-like, free-text and empty columns: not learned from
  std::vector<Column> for_groups{};  // those of `by` that are not features
  std::vector<std::string> leaks{};  // left out, or cleared, as following from a label or a check
  std::vector<std::string> ignored{};
  bool named = true;        // if not, columns are matched by position
  bool match_case = false;  // these three come from the DataSpec, for Encoder::fit
  bool scale_indicators = false;
  Scaling scale = Scaling::automatic;
  DecimalMark decimal = DecimalMark::guess;  // that its cells were read with
  // Commas both separated the cells and marked the decimals, so 1.234 was a thousand and more.
  bool commas_did_both = false;
  bool has_stated_comma = false;  // the user gave that as the decimal mark

  std::int64_t width() const { return sparse ? sparse->matrix.columns : std::ssize(columns); }
  std::string name(std::int64_t column) const;
  // Moves the columns that have a `why_left_out` to `left_out`.
  void set_aside_left_out();
};

// All the rows of a table, or a choice of them.
struct RowChoice {
  std::span<const std::int64_t> chosen;  // empty for all
  std::int64_t count;

  RowChoice(const Table& table, std::span<const std::int64_t> rows)
      : chosen(rows), count(rows.empty() ? table.rows : std::ssize(rows)) {}
  std::int64_t operator[](std::int64_t i) const { return chosen.empty() ? i : chosen[i]; }
};

// The name of a column that has none, counted from 1: "column3".
std::string numbered_name(std::int64_t number);

}  // namespace propense::tables
