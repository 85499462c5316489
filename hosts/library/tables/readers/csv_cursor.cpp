#include "tables/readers/csv_cursor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/call.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

// The quote that closes a cell whose content starts at `from`.
std::size_t closing_quote(std::string_view text, std::size_t from, Syntax syntax) {
  while (true) {
    const auto quote = text.find(syntax.quote, from);
    if (quote == std::string_view::npos) return quote;
    std::size_t backslashes = 0;
    while (syntax.has_escapes && quote - backslashes > from &&
           text[quote - backslashes - 1] == '\\')
      ++backslashes;
    const bool is_doubled = quote + 1 < text.size() && text[quote + 1] == syntax.quote;
    if (backslashes % 2 == 0 && !is_doubled) return quote;
    from = quote + 2 - backslashes % 2;
  }
}

}  // namespace

bool CsvCursor::start_record() {
  for (const char* at = at_; at != end_;) {
    const char* cell = after_padding(at);
    const bool empty_quotes = cell[0] == syntax_.quote && cell[1] == syntax_.quote;
    if (empty_quotes) cell = after_padding(cell + 2);
    // A lone "" is how a table of one column keeps a row whose cell is missing.
    const bool kept = empty_quotes && at == at_ && *cell == '\n';
    if (kept || (*cell != syntax_.delimiter && *cell != '\n')) {
      record_ended_ = false;
      return true;
    }
    if (*cell == '\n') {
      const bool has_several_cells = at != at_;
      if (has_several_cells && first_empty_row_ == 0) first_empty_row_ = line_;
      end_cell(cell);
    }
    at = cell + 1;
  }
  return false;
}

std::string_view CsvCursor::cell() {
  const char* start = after_padding(at_);
  if (*start == syntax_.quote) return quoted_cell(start + 1);
  const char* terminator = start;
  while (*terminator != syntax_.delimiter && *terminator != '\n') ++terminator;
  const char* last = terminator;
  while (last != start && is_padding(last[-1])) --last;
  check_length(last - start);
  end_cell(terminator);
  return {start, last};
}

std::string_view CsvCursor::quoted_cell(const char* start) {
  const std::string_view rest(start, end_);
  const auto length = closing_quote(rest, 0, syntax_);
  if (length == std::string_view::npos)
    fail_at(source_, line_,
            "a quote opens here and is never closed; if it is part of the text, give " +
                runtime::setting("data.quote", "none"));
  check_length(length);
  const char* terminator = after_padding(start + length + 1);
  if (*terminator != syntax_.delimiter && *terminator != '\n') {
    fail_at(source_, line_,
            "a quoted cell starts here, and text follows its closing quote; write a quote inside "
            "a cell twice, or give " +
                runtime::setting("data.quote", "none") + ", and check " +
                runtime::setting("data.delimiter"));
  }
  const auto content = rest.substr(0, length);
  line_ += count_lines(content);
  end_cell(terminator);
  const auto is_special = [&](char c) {
    return c == syntax_.quote || (syntax_.has_escapes && c == '\\');
  };
  if (std::ranges::none_of(content, is_special) && content.find(break_in_cell) == content.npos)
    return content;
  unescaped_.clear();
  for (std::size_t i = 0; i < length; ++i) {
    if (is_special(content[i]) && i + 1 < length && is_special(content[i + 1])) ++i;
    const bool is_break = content.substr(i).starts_with(break_in_cell);
    unescaped_ += is_break ? '\n' : content[i];
    if (is_break) i += break_in_cell.size() - 1;
  }
  return unescaped_;
}

void CsvCursor::check_length(std::size_t length) const {
  if (length <= limits::cell_bytes) return;
  fail_at(source_, line_,
          fmt::format("a cell is longer than the limit of {} MB; is a quote left open?",
                      limits::cell_bytes >> 20));
}

void CsvCursor::read_cells(std::vector<std::string>& cells) {
  cells.clear();
  while (!record_ended_) {
    if (std::ssize(cells) > limits::columns) break;
    cells.emplace_back(cell());
  }
}

void CsvCursor::skip_record() {
  const std::string_view rest(at_, end_);
  const auto line = rest.substr(0, rest.find('\n'));
  if (line.find(syntax_.quote) == std::string_view::npos) return end_cell(at_ + line.size());
  while (!record_ended_) cell();
}

void CsvCursor::skip_line() { end_cell(at_ + std::string_view(at_, end_).find('\n')); }

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++lines;
  return lines;
}

std::size_t whole_records(std::string_view text, Syntax syntax) {
  const char delimiter = syntax.delimiter;
  std::size_t whole = 0;
  for (std::size_t from = 0;;) {
    // Up to the next quote, every line end is the end of a record.
    const auto quote = text.find(syntax.quote, from);
    const auto line_end = text.substr(from, quote - from).rfind('\n');
    if (line_end != std::string_view::npos) whole = from + line_end + 1;
    if (quote == std::string_view::npos) return whole;
    auto before = quote;
    const auto is_padding = [&](char c) { return (c == ' ' || c == '\t') && c != delimiter; };
    while (before > 0 && is_padding(text[before - 1])) --before;
    const bool opens = before == 0 || text[before - 1] == delimiter || text[before - 1] == '\n';
    const auto last = opens ? closing_quote(text, quote + 1, syntax) : quote;
    if (last == std::string_view::npos) return whole;
    from = last + 1;
  }
}

bool swallows_rows(std::string_view record, char delimiter, std::size_t row_size) {
  std::size_t lines = 0;
  for (; !record.empty(); ++lines) {
    if (std::cmp_not_equal(1 + std::ranges::count(take_line(record), delimiter), row_size))
      return false;
  }
  // Two short lines with a comma each may well be one honest cell.
  return lines > 1 && row_size > 1 && (delimiter == '\t' || lines * row_size > 6);
}

}  // namespace propense::tables
