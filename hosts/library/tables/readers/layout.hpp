// Where the table is in a file, and how its cells are set apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "notices/notice.hpp"
#include "tables/readers/csv_cursor.hpp"
#include "tables/table.hpp"

namespace propense::tables {

// How many times the row on a line counts, where the file says so.
struct RowWeight {
  std::int64_t line;
  double weight;
};

// What a source says of a column, beside its name.
struct SourceColumn {
  std::optional<ColumnKind> kind{};
  std::vector<std::string> levels{};
  bool is_text = false;     // so no cell is a number or means missing
  std::string role{};       // unless the user gives another
  bool is_unnamed = false;  // its name was made up
};

struct Layout {
  // A frame's sparse matrix, which stands beside the fields.
  struct Sparse {
    std::int64_t width = 0;
    std::vector<std::string> names{};
    std::vector<std::int64_t> with_roles{};  // the columns that are fields too
  };

  Format format = Format::csv;
  std::string reader{};  // the plugin that made CSV of the file, if any, and what it told:
  std::int64_t stated_rows = 0;
  std::string weight{};  // the column that the file is weighted by
  std::string sheet{};
  std::vector<std::string> other_sheets{};
  char delimiter = ',';
  Quoting quoting = Quoting::doubled;
  bool has_label_weights = false;
  bool declares_columns = false;  // they are not from a row of cells
  std::vector<std::string> names{};
  std::vector<SourceColumn> columns{};        // one for each name
  std::vector<std::string> repeated_names{};  // all but the first with such a name were renamed
  // The numbers of cells that a record may have. Those past the last column must be empty.
  std::vector<std::size_t> record_sizes{};
  std::int64_t header_line = 0;  // 0 without a header
  std::int64_t lines_above = 0;  // before the first record: titles and the header
  Notices warnings{};
  std::optional<Sparse> sparse{};
  std::optional<std::int64_t> feature_fields{};  // with a matrix, only the first so many
  bool by_position = false;                      // the features have no names

  Syntax syntax() const { return Syntax(delimiter, quoting); }
  void add_column(std::string name, SourceColumn column = {}) {
    names.push_back(std::move(name));
    columns.push_back(std::move(column));
  }
  // The name loses its padding, and an empty one becomes such as column3.
  void add_heading(std::string_view name, SourceColumn column = {});
  // Calls the second `score` score_2, with a warning.
  void rename_repeats();
  // Throws InputError unless a record of `size` cells fits.
  void check_record(std::size_t size, bool surplus_is_empty, std::string_view source,
                    std::int64_t line) const;
};

// These two go by `start`, the first lines of a delimited file. Doubled quotes are the rule, and
// another way must explain those lines better.
Quoting guess_quoting(std::string_view start, char delimiter);
// The header is likely to hold the names that `spec` gives.
void guess_csv_layout(std::string_view start, const DataSpec& spec, Layout& layout);

}  // namespace propense::tables
