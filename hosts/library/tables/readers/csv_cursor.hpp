#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tables/cells/numbers.hpp"

namespace propense::tables {

// Stands for a line break in a quoted cell of a row that must stay on one line. Unicode keeps this
// code for a program's own use.
inline constexpr std::string_view break_in_cell = "\ufdd0";

// How cells are set apart. Inside quotes, a quote is written twice or, with `has_escapes`, after a
// backslash.
struct Syntax {
  explicit Syntax(char between = ',', Quoting quoting = Quoting::doubled)
      : delimiter(between),
        quote(quoting == Quoting::none     ? '\0'
              : quoting == Quoting::single ? '\''
                                           : '"'),
        has_escapes(quoting == Quoting::backslash || quoting == Quoting::single) {}

  char delimiter;
  char quote;  // text holds no NUL, so that one means none
  bool has_escapes;
};

// Walks the cells of text that ends with \n. A quote opens a quoted cell only at the cell's start;
// elsewhere, as in 5'10", it is a character like any other.
class CsvCursor {
 public:
  CsvCursor(std::string_view text, Syntax syntax, std::string_view source, std::int64_t first_line)
      : at_(text.data()),
        end_(at_ + text.size()),
        syntax_(syntax),
        source_(source),
        line_(first_line) {}

  // Moves to the next record that has anything in it. False if there is none.
  bool start_record();
  bool record_ended() const { return record_ended_; }

  // The next cell, without its padding and quotes. The text lasts until the next call.
  std::string_view cell();

  // Takes the next cell only if it is a bare number. This is the reader's hot path.
  bool number(char point, double& value) {
    if (is_zero_padded(at_)) return false;
    const char* after = scan_delimited_number(at_, end_, point, value);
    if (after == nullptr || (*after != syntax_.delimiter && *after != '\n')) return false;
    if (std::abs(value) >= inexact_integers) return false;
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
  bool at_quote() const { return *after_padding(at_) == syntax_.quote; }
  const char* position() const { return at_; }

 private:
  bool is_padding(char c) const { return (c == ' ' || c == '\t') && c != syntax_.delimiter; }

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
  Syntax syntax_;
  std::string_view source_;
  std::int64_t line_;
  std::int64_t first_empty_row_ = 0;
  bool record_ended_ = true;
  std::string unescaped_;
};

std::int64_t count_lines(std::string_view text);

// The length of the whole records that `text` starts with. It need not end with \n.
std::size_t whole_records(std::string_view text, Syntax syntax);

// Whether a record of several lines would also be so many whole rows, if quotes meant nothing.
bool swallows_rows(std::string_view record, char delimiter, std::size_t row_size);

}  // namespace propense::tables
