#include "tables/readers/raw_rows.hpp"

#include <algorithm>

#include "propense/errors.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/limits.hpp"
#include "tables/sparse_columns.hpp"

namespace propense::tables {
namespace {

// While the mark is unknown, whatever depends on it is kept as a word. Text holds no NUL.
char point_of(DecimalMark decimal) {
  return decimal == DecimalMark::point ? '.' : decimal == DecimalMark::comma ? ',' : '\0';
}

// A cell that is padded, quoted or grouped in thousands.
std::optional<double> dressed_number(std::string_view text, DecimalMark decimal) {
  if (text.empty() || !(is_digit(text.back()) || is_digit(text.front()))) return std::nullopt;
  if (is_zero_padded(text)) return std::nullopt;
  double value = 0;
  const char* end = text.data() + text.size();
  if (scan_number(text.data(), end, point_of(decimal), value) == end)
    return is_long_integer(text) ? std::nullopt : std::optional(value);
  const bool grouped = text.find_first_not_of("0123456789+.,' \u00a0\u202f", 1) == text.npos;
  if (!grouped || decimal == DecimalMark::guess) return std::nullopt;
  // 1,234 stays a word, since its column may prove to have the other mark.
  if (const auto mark = text.find_first_of(".,"); mark != text.npos && mark + 4 == text.size())
    return std::nullopt;
  const auto number = parse_number(text, decimal);
  return number && number->unit.empty() ? std::optional(number->value) : std::nullopt;
}

// Room for `needed` items. Growing straight to the estimate saves copies; the cap keeps a wild
// estimate from taking the address space.
template <class T>
void make_room(std::vector<T>& items, std::size_t needed, double growth) {
  if (needed <= items.capacity()) return;
  const double factor = growth >= 1 ? std::min(1.05 * growth, 256.0) : 2;
  items.reserve(std::max(static_cast<std::size_t>(factor * static_cast<double>(needed)),
                         items.size() * 5 / 4));
}

}  // namespace

void LineMap::append(const LineMap& more, std::int64_t rows_before) {
  for (const auto& jump : more.jumps_) add(rows_before + jump.row, jump.line);
}

std::int64_t LineMap::line_of(std::int64_t row) const {
  const Jump& jump = *std::prev(std::ranges::upper_bound(jumps_, row, {}, &Jump::row));
  return jump.line + row - jump.row;
}

void ParsedChunk::reset(std::int64_t columns, std::int64_t most_rows) {
  rows = 0;
  capacity = most_rows;
  if (std::ssize(cells) < columns * capacity) cells.resize(columns * capacity);
  words.clear();
  words.resize(columns);
  ids = {};
  lines = {};
  first_swallowing_row = 0;
  problems.clear();
  weights.clear();
  entries.row_starts.clear();
  entries.column_indices.clear();
  entries.values.clear();
}

double ParsedChunk::word(std::int64_t column, std::string_view text) {
  if (text.empty()) return blank_cell;
  if (!words[column]) words[column] = std::make_unique<Dictionary>();
  return word_cell(words[column]->code(text));
}

void parse_csv(const Chunk& chunk, const Layout& layout, std::span<const Field> fields,
               DecimalMark decimal, std::string_view source, ParsedChunk& parsed) {
  // A row takes a byte for each cell at least, and one more may be begun before it proves short.
  const auto most_rows = std::min(chunk.lines, std::ssize(chunk.text) / std::ssize(fields) + 1);
  parsed.reset(std::ranges::max(fields, {}, &Field::column).column + 1, most_rows);
  const char point = point_of(decimal) == layout.delimiter ? '\0' : point_of(decimal);
  CsvCursor cursor(chunk.text, layout.syntax(), source, chunk.first_line);
  std::string id;
  const auto read_cells = [&](std::int64_t line) {
    std::size_t size = 0;
    for (; size < fields.size() && !cursor.record_ended(); ++size) {
      const Field& field = fields[size];
      const bool numeric = field.keep == Field::Keep::numbers_and_words;
      if (numeric && !field.is_id && cursor.number(point, parsed.cell(field.column))) continue;
      const auto text = cursor.cell();
      if (field.is_id) id = text;
      if (field.keep == Field::Keep::nothing) continue;
      const auto number = numeric ? dressed_number(text, decimal) : std::nullopt;
      parsed.cell(field.column) = number ? *number : parsed.word(field.column, text);
    }
    bool surplus_is_empty = true;
    for (; !cursor.record_ended(); ++size) surplus_is_empty &= cursor.cell().empty();
    layout.check_record(size, surplus_is_empty, source, line);
  };
  const bool has_id = std::ranges::any_of(fields, &Field::is_id);
  while (parsed.problems.size() < limits::problems && cursor.start_record()) {
    const std::int64_t line = cursor.line();
    const char* const start = cursor.position();
    try {
      read_cells(line);
    } catch (const InputError& error) {
      parsed.problems.emplace_back(error.what());
      if (!cursor.record_ended()) cursor.skip_line();
      continue;
    }
    if (cursor.line() > line + 1 && parsed.first_swallowing_row == 0 &&
        swallows_rows({start, cursor.position()}, layout.delimiter, fields.size()))
      parsed.first_swallowing_row = line;
    if (has_id) parsed.ids.push_back(id);
    parsed.lines.add(parsed.rows++, line);
  }
  parsed.first_empty_row = cursor.first_empty_row();
  parsed.weights = chunk.weights;
}

double RawRows::weight_of(std::int64_t row) const {
  const auto found = std::ranges::equal_range(weights, lines.line_of(row), {}, &RowWeight::line);
  return found.empty() ? 1 : found.front().weight;
}

void RawRows::append(std::span<const ParsedChunk> chunks, double growth,
                     runtime::ThreadPool& pool) {
  const std::int64_t rows_before = rows;
  for (const auto& chunk : chunks) {
    lines.append(chunk.lines, rows);
    rows += chunk.rows;
    std::ranges::copy(chunk.weights, std::back_inserter(weights));
    std::ranges::copy(chunk.problems, std::back_inserter(problems));
  }
  if (rows == rows_before) return;
  pool.parallel_for(std::ssize(columns) + 1, [&](std::int64_t task) {
    if (task == 0) {
      for (const auto& chunk : chunks) {
        for (std::int64_t i = 0; i < chunk.ids.size(); ++i) ids.push_back(chunk.ids[i]);
        const std::size_t needed = entries.values.size() + chunk.entries.values.size();
        make_room(entries.values, needed, growth);
        make_room(entries.column_indices, needed, growth);
        append_sparse_rows(entries, chunk.entries);
      }
      return;
    }
    const std::int64_t j = task - 1;
    if (columns[j].too_varied) return;
    make_room(columns[j].cells, rows, growth);
    for (const auto& chunk : chunks) {
      columns[j].append(std::span(chunk.cells).subspan(j * chunk.capacity, chunk.rows),
                        chunk.words[j].get());
    }
  });
}

void RawRows::append(const RawRows& more, std::span<const std::int64_t> chosen) {
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const RawColumn& from = more.columns[j];
    if (from.too_varied) columns[j] = {.too_varied = true};
    if (columns[j].too_varied) continue;
    std::vector<double> recoded(from.words.size());
    for (const auto row : chosen) {
      const auto code = word_code(from.cells[row]);
      if (code >= 0 && recoded[code] == 0)
        recoded[code] = word_cell(columns[j].words.code(from.words[code]));
      columns[j].cells.push_back(code < 0 ? from.cells[row] : recoded[code]);
    }
  }
  std::ranges::copy(more.problems, std::back_inserter(problems));
  if (more.entries.is_sparse())
    append_sparse_rows(entries, runtime::select_rows(more.entries.view(), chosen));
  for (const auto row : chosen) {
    lines.add(rows++, more.lines.line_of(row));
    if (!more.weights.empty()) weights.push_back({more.lines.line_of(row), more.weight_of(row)});
    if (!more.ids.empty()) ids.push_back(more.ids[row]);
  }
}

}  // namespace propense::tables
