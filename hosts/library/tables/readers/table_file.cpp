#include "tables/readers/table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"
#include "tables/readers/csv_cursor.hpp"
#include "tables/readers/libsvm.hpp"
#include "tables/readers/plugin_layout.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {
namespace {

Format guess_format(std::string_view start, const DataSpec& spec) {
  if (spec.dialect.format != Format::guess) return spec.dialect.format;
  if (spec.dialect.delimiter) return Format::csv;
  if (looks_like_arff(start)) return Format::arff;
  return looks_like_libsvm(start) ? Format::libsvm : Format::csv;
}

// The length of the first `count` lines, or of all if there are fewer.
std::size_t length_of_lines(std::string_view text, std::int64_t count) {
  auto rest = text;
  for (; count > 0 && !rest.empty(); --count) take_line(rest);
  return text.size() - rest.size();
}

bool is_prose(std::string_view text) {
  return std::ranges::count(text, ' ') >= 3 || text.find(": ") != std::string_view::npos;
}

bool announces_totals(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"});
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::find(words, folded(cell)) != words.end();
}

}  // namespace

TableFile::TableFile(const DataSpec& spec, const std::vector<std::string>& expected,
                     const runtime::ThreadPool& pool)
    : source_(spec.source_name()), totals_(spec.dialect.totals), text_(spec, pool) {
  refuse_idle_settings(spec, text_.description());
  drop_lines(spec.dialect.skip.value_or(0));
  // A header can be longer than a block, and the guesses need some rows below it.
  constexpr std::int64_t sampled_lines = 20;
  while (text_.lines() < next_line_ + sampled_lines && pending_.size() < limits::record_bytes &&
         text_.append(pending_)) {
  }
  const Format format = text_.description() != nullptr ? Format::csv : guess_format(pending_, spec);
  if (format == Format::arff) {
    read_arff_header(spec);
  } else if (format == Format::libsvm) {
    layout_.format = format;
    layout_.add_column(!spec.truth.empty()   ? spec.truth
                       : !spec.label.empty() ? spec.label
                                             : "label");
    layout_.has_label_weights = spec.dialect.label_weights;
    if (!layout_.has_label_weights && lists(spec.required_roles, "label") &&
        looks_like_label_weights(pending_)) {
      layout_.has_label_weights = true;
      layout_.warnings.push_back({"label_weights", {}});
    }
  } else {
    layout_ = text_.description() != nullptr
                  ? plugin_layout(*text_.description(), pending_, spec, expected)
                  : guess_csv_layout(pending_, spec, expected);
    drop_lines(layout_.lines_above + 1 - next_line_);
  }
}

void TableFile::drop_lines(std::int64_t count) {
  const std::int64_t target = next_line_ + count;
  while (next_line_ < target && (!pending_.empty() || text_.append(pending_))) {
    pending_.erase(0, length_of_lines(pending_, target - next_line_));
    next_line_ = std::min(target, text_.lines() + 1);
  }
}

void TableFile::read_arff_header(const DataSpec& spec) {
  arff_.emplace(spec);
  do {
    for (std::string_view rest = pending_; !rest.empty();) {
      if (!arff_->read_header_line(take_line(rest), next_line_++)) continue;
      pending_.erase(0, pending_.size() - rest.size());
      layout_ = arff_->layout(next_line_ - 1);
      return;
    }
    pending_.clear();
  } while (text_.append(pending_));
  throw InputError(source_ + ": the ARFF file has no @data line");
}

bool TableFile::next(Chunk& chunk) {
  chunk.text = pending_;
  const bool csv = layout_.format == Format::csv;
  const std::size_t size = csv ? csv_chunk_size(chunk.text) : line_chunk_size(chunk.text);
  if (size == 0) return false;
  pending_.assign(chunk.text, size);
  chunk.text.resize(size);
  chunk.first_line = next_line_;
  next_line_ = text_.lines() + 1 - count_lines(pending_);
  chunk.lines = next_line_ - chunk.first_line;
  chunk.weights.clear();
  if (arff_) chunk.text = arff_->as_csv(chunk.text, chunk.first_line, chunk.weights);
  const bool is_declared = !csv || layout_.declares_columns;
  if (is_declared || !text_.ended() || !pending_.empty()) return true;
  drop_notes(chunk);
  if (totals_ != TotalsRow::keep) drop_totals(chunk);
  return true;
}

std::size_t TableFile::csv_chunk_size(std::string& text) {
  // Some records stay behind, so that the last chunk holds the last of them: it may be of totals.
  constexpr std::size_t held_back = 4096;
  constexpr std::size_t first_size = 16384;
  if (next_line_ == layout_.lines_above + 1 && text.size() > first_size + held_back) {
    const auto size = whole_records(std::string_view(text).substr(0, first_size), layout_.syntax());
    if (size > 0) return size;
  }
  while (text_.append(text) && !text_.ended()) {
    const auto ready =
        std::string_view(text).substr(0, text.size() - std::min(text.size(), held_back));
    if (const auto size = whole_records(ready, layout_.syntax()); size > 0) return size;
    if (text.size() > limits::record_bytes) {
      fail_at(source_, next_line_,
              fmt::format("the record is longer than the limit of {} MB; is a quote left open?",
                          limits::record_bytes >> 20));
    }
  }
  return text.size();
}

std::size_t TableFile::line_chunk_size(std::string& text) {
  if (text.empty()) text_.append(text);
  if (!arff_) return text.size();
  // A short sparse row grows to the table's full width.
  constexpr std::int64_t most_cells = 1 << 20;
  return length_of_lines(text, 1 + most_cells / std::ssize(layout_.names));
}

// The size of the text if it has none.
std::size_t TableFile::start_of_last_record(std::string_view text) const {
  const auto last = text.find_last_not_of(std::string{' ', '\t', '\n', layout_.delimiter});
  return last == std::string_view::npos ? text.size()
                                        : whole_records(text.substr(0, last), layout_.syntax());
}

// Lines of words below a wide table, such as its source. A row that was cut short has no such look.
// Padded with empty cells, as by a spreadsheet, they are notes only if column 1 holds no prose.
void TableFile::drop_notes(Chunk& chunk) {
  constexpr std::size_t least_columns = 3;
  const std::string padding{layout_.delimiter, ' ', '\t', '\n'};
  CsvCursor first_row(chunk.text, layout_.syntax(), source_, chunk.first_line);
  const bool starts_with_prose =
      !first_row.start_record() || first_row.at_quote() || is_prose(first_row.cell());
  std::int64_t first_line = 0;
  while (layout_.names.size() >= least_columns) {
    const auto start = start_of_last_record(chunk.text);
    const auto record = runtime::trimmed(std::string_view(chunk.text).substr(start));
    const auto note = record.substr(0, record.find_last_not_of(padding) + 1);
    const bool is_quoted =
        note.size() > 1 && note.starts_with('"') && note.find('"', 1) == note.size() - 1;
    const bool is_one_cell = is_quoted || note.find(layout_.delimiter) == std::string_view::npos;
    const bool is_set_apart = std::string_view(chunk.text).substr(0, start).ends_with("\n\n");
    const bool is_note = note.size() == record.size() ? is_set_apart || is_prose(note)
                                                      : is_prose(note) && !starts_with_prose;
    if (start == 0 || note.empty() || !is_one_cell || !is_note) break;
    chunk.text.resize(start);
    first_line = chunk.first_line + count_lines(chunk.text);
  }
  if (first_line > 0) warnings_.push_back({"notes_below_table", {{"line", first_line}}});
}

// A last row that starts with a word such as Total, which no row above has, is not a sample.
void TableFile::drop_totals(Chunk& chunk) {
  const auto start = start_of_last_record(chunk.text);
  const auto above = std::string_view(chunk.text).substr(0, start);
  if (totals_ == TotalsRow::drop) {
    chunk.text.resize(start);
    return;
  }
  auto rest = std::string_view(chunk.text).substr(start);
  auto line = take_line(rest);
  const std::string marks{' ', '\t', '"', layout_.delimiter};
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(marks)));
  const auto cell = runtime::trimmed(line.substr(0, line.find_first_of(marks.substr(1))));
  if (!announces_totals(cell) || count_lines(above) < 2 ||
      above.find(cell) != std::string_view::npos)
    return;
  warnings_.push_back({"totals_row",
                       {{"line", chunk.first_line + count_lines(above)},
                        {"word", Notice::Name{std::string(cell)}}}});
  chunk.text.resize(start);
}

std::vector<std::string> names_in(const DataSpec& spec) {
  std::vector<std::string> names = {spec.id};
  for (const Role& role : roles) names.push_back(spec.*role.column);
  for (const auto& [key, list] : column_lists)
    std::ranges::copy(spec.*list, std::back_inserter(names));
  if (const auto labels = split_at_commas(spec.label); labels.size() > 1)
    std::ranges::copy(labels, std::back_inserter(names));
  return names;
}

}  // namespace propense::tables
