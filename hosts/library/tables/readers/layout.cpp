#include "tables/readers/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <unordered_set>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

using Names = std::unordered_set<std::string>;

struct Record {
  std::int64_t line = 0;
  std::int64_t next_line = 0;
  bool starts_quoted = false;
  std::vector<std::string> cells{};
  std::string fault{};  // why it could not be split

  std::int64_t filled() const {
    return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
  }

  // Without the empty cells at its end.
  std::size_t extent() const {
    std::size_t size = cells.size();
    while (size > 0 && cells[size - 1].empty()) --size;
    return size;
  }

  bool has_numbers() const { return std::ranges::any_of(cells, is_any_number); }

  bool is_distinct() const {
    Names seen;
    return std::ranges::all_of(
        cells, [&](const auto& cell) { return cell.empty() || seen.insert(cell).second; });
  }

  std::int64_t count_of(const Names& names) const {
    Names found;
    for (const auto& cell : cells) {
      if (auto name = folded(cell); names.contains(name)) found.insert(std::move(name));
    }
    return std::ssize(found);
  }
};

// The first records of a file under one delimiter.
struct Reading {
  char delimiter = ',';
  Quoting quoting = Quoting::doubled;
  std::vector<Record> records{};
  std::size_t header = 0;
  std::int64_t names_found = 0;
  double regularity = 0;  // the share of records that have the commonest size, if that is over 1
};

// The commonest number of cells. A tie goes to `preferred`, else to the larger.
std::size_t commonest_size(std::span<const Record> records, std::size_t least,
                           std::size_t preferred) {
  std::map<std::size_t, int> counts{{preferred, 0}};
  for (const auto& record : records) {
    if (record.cells.size() >= least) ++counts[record.cells.size()];
  }
  return std::ranges::max_element(counts, {},
                                  [&](const auto& entry) {
                                    return std::tuple(entry.second, entry.first == preferred,
                                                      entry.first);
                                  })
      ->first;
}

std::vector<Record> first_records(CsvCursor cursor) {
  constexpr std::size_t sampled = 100;
  std::vector<Record> records;
  while (records.size() < sampled && cursor.start_record()) {
    Record record{.line = cursor.line(), .starts_quoted = cursor.at_quote()};
    try {
      cursor.read_cells(record.cells);
    } catch (const InputError& error) {
      record.cells.clear();
      record.fault = error.what();
    }
    if (!cursor.record_ended()) cursor.skip_line();
    record.next_line = cursor.line();
    records.push_back(std::move(record));
  }
  return records;
}

// The header is the first record that is about as wide and as full as the table, unless one above
// it or just below holds more of the expected names.
void find_header(Reading& reading, std::size_t size, const Names& expected) {
  const auto& records = reading.records;
  std::int64_t fullest = 0;
  for (const auto& record : records) {
    if (record.cells.size() == size) fullest = std::max(fullest, record.filled());
  }
  const auto is_full = [&](const Record& record) {
    return record.cells.size() + 1 >= size && 2 * record.filled() > fullest;
  };
  const std::size_t first_full = std::ranges::find_if(records, is_full) - records.begin();
  reading.header = first_full < records.size() ? first_full : 0;
  // Where the first full record is data, the line above it is a broken header and not a title.
  if (reading.header > 0 && records[first_full].has_numbers()) --reading.header;

  constexpr std::size_t lookahead = 10;
  std::pair<std::int64_t, bool> best{0, true};
  for (std::size_t k = 0; k < std::min(records.size(), first_full + lookahead); ++k) {
    const std::pair fit(records[k].count_of(expected), is_full(records[k]));
    if (fit <= best) continue;
    const bool plausible =
        records[k].is_distinct() && (k == first_full || !records[k].has_numbers());
    if (k > 0 && !plausible) continue;
    best = fit;
    reading.header = k;
  }
  reading.names_found = best.first;
}

Reading read_with(char delimiter, std::string_view text, std::int64_t first_line,
                  const DataSpec& spec, const Names& expected) {
  const std::string source = spec.source_name();
  const Quoting quoting = spec.dialect.quoting != Quoting::guess ? spec.dialect.quoting
                                                                 : guess_quoting(text, delimiter);
  Reading reading{delimiter, quoting,
                  first_records(CsvCursor(text, Syntax(delimiter, quoting), source, first_line))};
  const auto& records = reading.records;
  if (records.empty()) return reading;
  const std::size_t size = commonest_size(records, 2, 1);
  if (spec.dialect.header && !spec.dialect.skip) {
    find_header(reading, size, expected);
  } else if (spec.dialect.header) {
    reading.names_found = records[0].count_of(expected);
  }
  const auto regular =
      std::ranges::count(records, size, [](auto& one) { return one.cells.size(); });
  if (size > 1)
    reading.regularity = static_cast<double>(regular) / static_cast<double>(records.size());
  return reading;
}

Reading best_reading(std::string_view text, std::int64_t first_line, std::optional<char> delimiter,
                     const DataSpec& spec, const Names& expected) {
  if (delimiter) return read_with(*delimiter, text, first_line, spec, expected);
  Reading best = read_with(',', text, first_line, spec, expected);
  for (const char other : {'|', ';', '\t'}) {
    if (text.find(other) == std::string_view::npos) continue;
    Reading reading = read_with(other, text, first_line, spec, expected);
    // Commas are common inside cells, so a tie goes against them.
    if (reading.regularity > 0 && std::tie(reading.names_found, reading.regularity) >=
                                      std::tie(best.names_found, best.regularity)) {
      best = std::move(reading);
    }
  }
  if (best.regularity > 0 || best.records.empty()) return best;
  // Spaces, as R writes, must find more of the names, or mend a header that nothing else can split.
  Reading spaced = read_with(' ', text, first_line, spec, expected);
  const bool is_better =
      spaced.names_found > best.names_found || !best.records[best.header].fault.empty();
  return spaced.regularity >= 0.5 && is_better ? spaced : best;
}

// Excel's first line, as in sep=;
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || runtime::lower_case(line.substr(0, 4)) != "sep=") return std::nullopt;
  const char delimiter = line[4];
  const bool alone = line.find_first_not_of(std::string{delimiter, '"', ' '}, 5) == line.npos;
  return alone && is_delimiter(delimiter) ? std::optional(delimiter) : std::nullopt;
}

// R's write.table gives each row a name, and that column none.
bool has_row_names(std::span<const Record> rows, std::size_t header_size) {
  Names seen;
  bool quoted = true;
  bool counting = true;
  bool last_filled = false;
  for (const auto& row : rows) {
    if (!row.fault.empty()) continue;
    if (row.cells.size() != header_size + 1 || !seen.insert(row.cells[0]).second) return false;
    quoted = quoted && row.starts_quoted;
    counting = counting && row.cells[0] == std::to_string(seen.size());
    last_filled = last_filled || !row.cells.back().empty();
  }
  return last_filled && (quoted || (counting && seen.size() > 2));
}

bool is_quantity(const std::string& cell) { return is_any_number(cell) || parse_date(cell); }

bool is_word(const std::string& cell) {
  const std::string word = folded(cell);
  return !means_missing(word) && !may_mean_missing(word) && !parse_bound(word, DecimalMark::point);
}

// A row of units or of a survey's questions: it has no number, its words never come again, and one
// of them stands over a column of numbers.
bool describes(const Record& record, std::span<const Record> below, const DataSpec& spec) {
  if (below.size() < 2 || std::ranges::any_of(record.cells, is_quantity)) return false;
  std::int64_t words = 0;
  bool is_over_numbers = false;
  for (std::size_t j = 0; j < record.cells.size(); ++j) {
    if (!is_word(record.cells[j]) || lists(spec.missing, record.cells[j])) continue;
    ++words;
    std::int64_t numbers = 0;
    std::int64_t others = 0;
    for (const Record& row : below) {
      if (j >= row.cells.size()) continue;
      if (row.cells[j] == record.cells[j]) return false;
      const bool is_number = is_quantity(row.cells[j]);
      numbers += is_number ? 1 : 0;
      others += !is_number && is_word(row.cells[j]) ? 1 : 0;
    }
    is_over_numbers = is_over_numbers || (numbers >= 2 && others == 0);
  }
  return (words >= 2 || record.cells.size() > 2) && is_over_numbers;
}

// How many of the rows right below the header belong to it.
std::size_t count_descriptions(std::span<const Record> rows, const DataSpec& spec) {
  if (!spec.dialect.header) return 0;
  if (spec.dialect.header_rows)
    return std::min<std::size_t>(*spec.dialect.header_rows - 1, rows.size());
  constexpr std::size_t most = 3;
  for (std::size_t count = std::min(most, rows.size()); count > 0; --count) {
    const auto is_one = [&](const Record& row) {
      return describes(row, rows.subspan(count), spec);
    };
    if (std::ranges::all_of(rows.first(count), is_one)) return count;
  }
  return 0;
}

void set_columns(Layout& layout, Record header, std::span<const Record> rows, bool named) {
  if (named && has_row_names(rows, header.cells.size())) header.cells.emplace(header.cells.begin());
  const std::size_t header_size = header.cells.size();
  std::size_t width = std::max<std::size_t>(1, header.extent());
  for (const auto& row : rows) {
    if (row.cells.size() == header_size) width = std::max(width, row.extent());
  }
  // Without a header, nothing tells a trailing separator from a column that starts with blanks.
  if (!named) width = header_size;
  layout.record_sizes = {header_size, width, std::max(width, commonest_size(rows, 1, header_size))};
  for (std::size_t j = 0; j < width; ++j) {
    layout.add_heading(named ? header.cells[j] : numbered_name(std::ssize(layout.names) + 1));
  }
  layout.rename_repeats();
}

}  // namespace

void Layout::add_heading(std::string_view name, SourceColumn column) {
  name = runtime::trimmed(name);
  column.is_unnamed = name.empty();
  add_column(name.empty() ? numbered_name(std::ssize(names) + 1) : std::string(name),
             std::move(column));
}

void Layout::rename_repeats() {
  Names taken(names.begin(), names.end());
  std::map<std::string, int> copies;
  std::vector<std::string> renamed;
  for (std::string& name : names) {
    int& copy = copies[name];
    if (++copy == 1) continue;
    if (copy == 2) repeated_names.push_back(name);
    while (!taken.insert(fmt::format("{}_{}", name, copy)).second) ++copy;
    name = fmt::format("{}_{}", name, copy);
    if (renamed.size() < 5) renamed.push_back(runtime::in_quotes(name));
  }
  if (renamed.empty()) return;
  warnings.push_back({"repeated_names", {{"names", runtime::joined(renamed)}}});
}

void Layout::check_record(std::size_t size, bool surplus_is_empty, std::string_view source,
                          std::int64_t line) const {
  if (surplus_is_empty && std::ranges::find(record_sizes, size) != record_sizes.end()) return;
  const std::string hint =
      !sheet.empty() ? "a cell to the right of the table holds something"
      : size > names.size()
          ? fmt::format("a cell that holds a {} needs quotes", delimiter_name(delimiter))
          : "a missing value needs an empty cell, and notes below the table must be deleted";
  fail_at(source, line,
          fmt::format("{}, where the table has {}; {}",
                      counted(static_cast<std::int64_t>(size), "cell"),
                      counted(std::ssize(names), "column"), hint));
}

void guess_csv_layout(std::string_view start, const DataSpec& spec, Layout& layout) {
  const std::string source = spec.source_name();
  std::int64_t first_line = spec.dialect.skip.value_or(0) + 1;
  auto rest = start;
  const auto declared = declared_delimiter(take_line(rest));
  if (declared) {
    start = rest;
    ++first_line;
  }
  Names names;
  for (const auto& name : names_in(spec)) {
    if (!name.empty()) names.insert(folded(name));
  }
  const auto delimiter = spec.dialect.delimiter ? spec.dialect.delimiter : declared;
  const Reading reading = best_reading(start, first_line, delimiter, spec, names);
  if (reading.records.empty()) {
    fail_in(source,
            "the file holds no table: " +
                (spec.dialect.skip > 0 ? "nothing is left after " + runtime::setting("data.skip")
                                       : "it is empty"));
  }
  const Record& header = reading.records[reading.header];
  if (!header.fault.empty()) throw InputError(header.fault);
  if (std::ssize(header.cells) > limits::columns) {
    fail_at(source, header.line,
            fmt::format("more than the limit of {} columns; LIBSVM files may be wider",
                        limits::columns));
  }

  const bool named = spec.dialect.header;
  const auto rows = std::span(reading.records).subspan(reading.header + (named ? 1 : 0));
  const std::size_t descriptions = count_descriptions(rows, spec);
  const Record& last_of_header = reading.records[reading.header + descriptions];
  layout.delimiter = reading.delimiter;
  layout.quoting = reading.quoting;
  layout.header_line = named ? header.line : 0;
  layout.lines_above = (named ? last_of_header.next_line : header.line) - 1;
  set_columns(layout, header, rows.subspan(descriptions), named);
  Notices& warnings = layout.warnings;
  if (const auto count = static_cast<std::int64_t>(descriptions);
      count > 0 && !spec.dialect.header_rows) {
    warnings.push_back(
        {"rows_below_header",
         {{"rows", counted(count, "row")}, {"line", rows[0].line}, {"header_rows", count + 1}}});
  }
  if (reading.quoting == Quoting::none && spec.dialect.quoting == Quoting::guess)
    warnings.push_back({"quotes_as_text", {}});
  if (reading.header > 0) warnings.push_back({"lines_above_header", {{"line", header.line}}});
  if (named && reading.names_found == 0 && header.has_numbers())
    warnings.push_back({"numbers_in_header", {{"line", header.line}}});
}

}  // namespace propense::tables
