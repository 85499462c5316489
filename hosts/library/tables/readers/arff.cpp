#include "tables/readers/arff.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/call.hpp"
#include "runtime/config.hpp"
#include "runtime/text.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;
using runtime::lower_case;
using runtime::trimmed;

class LineScanner {
 public:
  LineScanner(std::string_view line, std::string_view source, std::int64_t number)
      : rest_(trimmed(line)), source_(source), number_(number) {}

  bool done() const { return rest_.empty() || rest_[0] == '%'; }

  bool is_at(char next) const { return rest_.starts_with(next); }

  bool take(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_ = trimmed(rest_.substr(1));
    return true;
  }

  // Quoted with ' or ", with backslash escapes; or bare, up to one of `ends`.
  std::string value(std::string_view ends) {
    std::string text;
    std::size_t used = 0;
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      for (used = 1; used < rest_.size() && rest_[used] != rest_[0]; ++used) {
        // A line break stays written as \n, so that a record stays one line.
        const bool escape = rest_[used] == '\\' && used + 1 < rest_.size();
        if (escape && std::string_view("'\"\\%").find(rest_[used + 1]) != rest_.npos) ++used;
        text += rest_[used];
      }
      if (used++ == rest_.size()) fail("a quote opens here and is never closed");
    } else {
      used = std::min(rest_.find_first_of(ends), rest_.size());
      text = trimmed(rest_.substr(0, used));
    }
    rest_ = trimmed(rest_.substr(used));
    return text;
  }

  void expect_end() const {
    if (!done()) fail("expected the end of the line, not " + in_quotes(rest_));
  }

  [[noreturn]] void fail(std::string_view problem) const { fail_at(source_, number_, problem); }

 private:
  std::string_view rest_;
  std::string_view source_;
  std::int64_t number_;
};

void read_type(LineScanner& in, bool keeps_dates_as_written, ArffAttribute& attribute) {
  if (in.take('{')) {
    attribute.column.kind = ColumnKind::category;
    do {
      attribute.column.levels.push_back(in.value(",}"));
    } while (in.take(','));
    attribute.omitted = attribute.column.levels[0];
    return;
  }
  const auto type = lower_case(in.value(" \t%[("));
  if (type == "numeric" || type == "real" || type == "integer") {
    attribute.column.kind = ColumnKind::number;
    return;
  }
  if (type != "string" && type != "date")
    in.fail("expected numeric, string, date or a list in braces, not " + in_quotes(type));
  attribute.omitted = "?";
  if (type == "string" || in.done() || keeps_dates_as_written) return;
  attribute.column.kind = ColumnKind::date;
  attribute.date_pattern = in.value("%");
}

// Weka takes white space for a separator too. Other writers leave a level with a space unquoted, so
// commas alone are tried first.
std::vector<std::string> dense_cells(LineScanner& in, std::size_t width) {
  const auto split = [&](LineScanner& line, std::string_view ends) {
    std::vector<std::string> cells;
    bool goes_on = true;
    while (goes_on && cells.size() < width) {
      cells.push_back(line.value(ends));
      goes_on = line.take(',') || (!line.done() && !line.is_at('{') && ends.starts_with(' '));
    }
    return cells;
  };
  LineScanner spaced = in;
  auto cells = split(in, ",%");
  if (cells.size() == width) return cells;
  auto others = split(spaced, " \t,%");
  if (others.size() < width) return cells;
  in = spaced;
  return others;
}

std::vector<std::string> sparse_cells(LineScanner& in, std::span<const ArffAttribute> attributes) {
  std::vector<std::string> cells;
  cells.reserve(attributes.size());
  for (const auto& attribute : attributes) cells.push_back(attribute.omitted);
  for (std::int64_t least = 0; !in.take('}'); in.take(',')) {
    const std::string written = in.value(" \t,}");
    const auto index = runtime::parse_integer(written).value_or(-1);
    if (index < least || index >= std::ssize(cells)) {
      in.fail(fmt::format("expected a closing brace or rising attribute numbers below {}, not {}",
                          cells.size(), in_quotes(written)));
    }
    cells[index] = in.value(",}");
    least = index + 1;
  }
  in.take(',');
  return cells;
}

void append_quoted(std::string& csv, std::string_view cell) {
  const bool quoted = cell.find_first_of(",\" \t") != cell.npos;
  if (quoted) csv += '"';
  for (const char c : cell) csv.append(c == '"' ? 2 : 1, c);
  if (quoted) csv += '"';
}

}  // namespace

bool looks_like_arff(std::string_view start) {
  while (!start.empty()) {
    const auto line = trimmed(take_line(start));
    if (!line.empty() && line[0] != '%') return lower_case(line.substr(0, 9)) == "@relation";
  }
  return false;
}

ArffSchema::ArffSchema(const DataSpec& spec)
    : source_(spec.source_name()),
      kept_as_written_(spec.categorical),
      first_year_(static_cast<int>(spec.first_year.value_or(usual_first_year))) {}

bool ArffSchema::read_header_line(std::string_view line, std::int64_t number) {
  LineScanner in(line, source_, number);
  if (in.done()) return false;
  const std::string keyword = lower_case(in.value(" \t%"));
  if (keyword == "@relation") return false;
  if (keyword == "@data" && !attributes_.empty()) return true;
  if (keyword != "@attribute") in.fail("expected @attribute or @data, not " + in_quotes(keyword));
  if (std::ssize(attributes_) == limits::columns) {
    in.fail(fmt::format("more than the limit of {} columns", limits::columns));
  }
  ArffAttribute& attribute = attributes_.emplace_back(ArffAttribute{in.value(" \t{")});
  read_type(in, lists(kept_as_written_, attribute.name), attribute);
  return false;
}

Layout ArffSchema::layout(std::int64_t lines_above) const {
  Layout layout{.format = Format::arff,
                .declares_columns = true,
                .record_sizes = {attributes_.size()},
                .lines_above = lines_above};
  for (const auto& attribute : attributes_) layout.add_column(attribute.name, attribute.column);
  layout.rename_repeats();
  return layout;
}

std::string ArffSchema::as_csv(std::string_view lines, std::int64_t first_line,
                               std::vector<RowWeight>& weights) const {
  std::string csv;
  for (auto number = first_line; !lines.empty(); ++number, csv += '\n') {
    LineScanner in(take_line(lines), source_, number);
    if (in.done()) continue;
    auto cells = in.take('{') ? sparse_cells(in, attributes_) : dense_cells(in, attributes_.size());
    if (in.take('{')) {
      const std::string written = in.value("}");
      const double weight = runtime::parse_number(written).value_or(0);
      if (weight <= 0 || !in.take('}'))
        in.fail("expected a weight above 0 in braces, not " + in_quotes(written));
      weights.push_back({number, weight});
    }
    in.expect_end();
    for (std::size_t j = 0; j < cells.size(); ++j) {
      if (const std::string& pattern = attributes_[j].date_pattern;
          !pattern.empty() && cells[j] != "?") {
        const auto date = in_standard_form(cells[j], pattern, first_year_);
        if (!date) {
          in.fail(
              fmt::format("column {}: {} is not a date in the form {}; correct it, or name the "
                          "column in {}",
                          in_quotes(attributes_[j].name), in_quotes(cells[j]), in_quotes(pattern),
                          runtime::setting("data.categorical")));
        }
        cells[j] = *date;
      }
      append_quoted(csv, cells[j]);
      if (j + 1 < cells.size()) csv += ',';
    }
  }
  return csv;
}

}  // namespace propense::tables
