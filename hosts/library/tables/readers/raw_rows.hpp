// Rows on their way from text to a table: parsed a chunk to a thread, then joined in order.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/matrix.hpp"
#include "runtime/thread_pool.hpp"
#include "tables/cells/raw_column.hpp"
#include "tables/readers/layout.hpp"
#include "tables/text_list.hpp"

namespace propense::tables {

// Whole records, which can be parsed without the rest of the file.
struct Chunk {
  std::string text;  // CSV, also from an ARFF file; or LIBSVM
  std::int64_t first_line = 0;
  std::int64_t lines = 0;
  std::vector<RowWeight> weights;
};

// The line on which each row starts. It stores only the rows where the count jumps.
class LineMap {
 public:
  void add(std::int64_t row, std::int64_t line) {
    if (jumps_.empty() || line - row != jumps_.back().line - jumps_.back().row)
      jumps_.push_back({row, line});
  }
  void append(const LineMap& more, std::int64_t rows_before);
  std::int64_t line_of(std::int64_t row) const;

 private:
  struct Jump {
    std::int64_t row;
    std::int64_t line;
  };
  std::vector<Jump> jumps_;
};

// What to keep of one column of the file.
struct Field {
  enum class Keep { nothing, words, numbers_and_words };
  Keep keep = Keep::nothing;
  bool is_id = false;
  std::int64_t column = -1;  // among those that are kept
};

struct ParsedChunk {
  std::int64_t rows = 0;
  std::int64_t capacity = 0;
  std::vector<double> cells;                       // column after column, `capacity` apart
  std::vector<std::unique_ptr<Dictionary>> words;  // null for a column without any
  TextList ids;
  LineMap lines;
  std::int64_t first_empty_row = 0;       // its line
  std::int64_t first_swallowing_row = 0;  // the same; see swallows_rows
  std::vector<std::string> problems;      // of records that were passed over
  std::vector<RowWeight> weights;
  runtime::Matrix entries;  // of a sparse file

  void reset(std::int64_t columns, std::int64_t most_rows);
  // Of the row that is being read.
  double& cell(std::int64_t column) { return cells[column * capacity + rows]; }
  double word(std::int64_t column, std::string_view text);
};

void parse_csv(const Chunk& chunk, const Layout& layout, std::span<const Field> fields,
               DecimalMark decimal, std::string_view source, ParsedChunk& parsed);

struct RawRows {
  std::int64_t rows = 0;
  std::vector<RawColumn> columns{};
  TextList ids{};
  LineMap lines{};
  runtime::Matrix entries{};            // of a sparse file, with the indices as written
  std::vector<RowWeight> weights{};     // ascending
  std::vector<std::string> problems{};  // the first few

  double weight_of(std::int64_t row) const;

  // `growth` estimates how many times larger the table will be in the end; 0 if unknown.
  void append(std::span<const ParsedChunk> chunks, double growth, runtime::ThreadPool& pool);
  // Takes over only the words that the chosen rows have.
  void append(const RawRows& more, std::span<const std::int64_t> chosen);
};

}  // namespace propense::tables
