// From raw cells to a typed column.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/raw_column.hpp"
#include "tables/data_spec.hpp"
#include "tables/table.hpp"

namespace propense::tables {

// What holds for every column of a table.
struct CellRules {
  const DataSpec& spec;
  DecimalMark decimal = DecimalMark::guess;
  std::function<std::string(std::int64_t row)> place;  // for messages: "file.csv:12"

  [[noreturn]] void fail(std::int64_t row, std::string_view column, std::string_view problem) const;
};

// What is known of one column before its cells are seen.
struct Expectation {
  std::string name{};
  std::optional<ColumnKind> kind{};          // from a model, or `categorical`
  bool quantity = false;                     // `numeric`: a number or a date
  DateOrder date_order = DateOrder::guess;   // binding
  DateOrder usual_order = DateOrder::guess;  // assumed, with a warning, if no cell tells
  bool is_text = false;
  std::vector<std::string> levels{};  // that look missing, such as NA, and are not
  bool is_exact = false;              // each spelling is a level of its own
  bool is_as_declared = false;        // and none of them means missing
  bool holds_days = false;            // a plain number is a date, in days since 1970
  bool is_stored_text = false;        // so it holds dates or categories, and no numbers
  bool may_hold_na = false;           // as a word: see is_na_a_word
  // Whether words may stand among numbers of a known kind: never, as a tenth of them, or freely.
  enum class Words { refused, few, taken } words = Words::refused;
};

Expectation expectation_for(std::string name, const DataSpec& spec);

// Throws InputError, naming the line, for a cell that does not fit the type of its column.
Column typed_column(RawColumn raw, const Expectation& expected, const CellRules& rules,
                    Notices& warnings);

// Numbers become levels by their shortest spelling.
Column category_column(RawColumn raw, const Expectation& expected, const CellRules& rules,
                       Notices& warnings);

// A workbook stores NA as text, whether it is Namibia or what R wrote for a missing value. It is a
// word where the column has blanks for those, or where its other words are such codes too.
bool is_na_a_word(const RawColumn& raw);

// Warns if the levels of a category may not be what the user meant.
void doubt_levels(const Column& column, Notices& warnings);

// Whether the column is sure to be left out, so that its words need no longer be kept.
bool is_hopelessly_varied(const RawColumn& raw);

}  // namespace propense::tables
