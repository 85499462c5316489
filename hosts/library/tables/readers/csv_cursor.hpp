#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tables/cells/numbers.hpp"

namespace propense::tables {

// Walks the cells of text that ends with \n. A quote opens a quoted cell only at the cell's start;
// elsewhere, as in 5'10", it is a character like any other.
class CsvCursor {
 public:
  CsvCursor(std::string_view text, char delimiter, std::string_view source, std::int64_t first_line)
      : at_(text.data()),
        end_(at_ + text.size()),
        delimiter_(delimiter),
        source_(source),
        line_(first_line) {}

  // Moves to the next record that has anything in it. False if there is none.
  bool start_record();
  bool record_ended() const { return record_ended_; }

  // The next cell, without its padding and quotes. The text lasts until the next call.
  std::string_view cell();

  // Takes the next cell only if it is a bare number. This is the reader's hot path.
  bool number(char point, double& value) {
    const char* after = scan_delimited_number(at_, end_, point, value);
    if (after == nullptr || (*after != delimiter_ && *after != '\n')) return false;
    end_cell(after);
    return true;
  }

  // The cells that are left of the record.
  void read_cells(std::vector<std::string>& cells);
  void skip_record();
  void skip_line();

  std::int64_t line() const { return line_; }
  // The line of the first record that was skipped because it had only empty cells, or 0.
  std::int64_t first_empty_row() const { return first_empty_row_; }
  bool at_quote() const { return *after_padding(at_) == '"'; }

 private:
  bool is_padding(char c) const { return (c == ' ' || c == '\t') && c != delimiter_; }

  const char* after_padding(const char* at) const {
    while (is_padding(*at)) ++at;
    return at;
  }

  void end_cell(const char* terminator) {
    record_ended_ = *terminator == '\n';
    line_ += record_ended_ ? 1 : 0;
    at_ = terminator + 1;
  }

  std::string_view quoted_cell(const char* start);
  void check_length(std::size_t length) const;

  const char* at_;
  const char* end_;
  char delimiter_;
  std::string_view source_;
  std::int64_t line_;
  std::int64_t first_empty_row_ = 0;
  bool record_ended_ = true;
  std::string unescaped_;
};

// The length of the whole records that `text` starts with. It need not end with \n.
std::size_t whole_records(std::string_view text, char delimiter);

}  // namespace propense::tables
