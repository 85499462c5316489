#include "tables/readers/arff.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/config.hpp"
#include "runtime/text.hpp"
#include "tables/limits.hpp"
#include "tables/readers/text_source.hpp"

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

std::vector<std::string> dense_cells(LineScanner in) {
  std::vector<std::string> cells;
  do {
    cells.push_back(in.value(",%"));
  } while (in.take(',') && std::ssize(cells) <= limits::columns);
  in.expect_end();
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
  Attribute attribute{in.value(" \t{")};
  if (in.take('{')) {
    attribute.kind = ColumnKind::category;
    attribute.omitted = in.value(",}");
  } else if (const auto type = lower_case(in.value(" \t%[(")); type == "string" || type == "date") {
    attribute.omitted = "?";
  } else if (type == "numeric" || type == "real" || type == "integer") {
    attribute.kind = ColumnKind::number;
  } else {
    in.fail("expected numeric, string, date or a list in braces, not " + in_quotes(type));
  }
  attributes_.push_back(std::move(attribute));
  return false;
}

Layout ArffSchema::layout(std::int64_t lines_above) const {
  Layout layout{
      .format = Format::arff, .record_sizes = {attributes_.size()}, .lines_above = lines_above};
  for (const auto& attribute : attributes_) layout.names.push_back(attribute.name);
  layout.unnamed.resize(attributes_.size());
  for (const auto& attribute : attributes_) layout.kinds.push_back(attribute.kind);
  return layout;
}

std::vector<std::string> ArffSchema::sparse_cells(std::string_view line,
                                                  std::int64_t number) const {
  std::vector<std::string> cells;
  cells.reserve(attributes_.size());
  for (const auto& attribute : attributes_) cells.push_back(attribute.omitted);
  LineScanner in(line, source_, number);
  in.take('{');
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
  in.expect_end();
  return cells;
}

std::string ArffSchema::as_csv(std::string_view lines, std::int64_t first_line) const {
  std::string csv;
  for (auto number = first_line; !lines.empty(); ++number) {
    const auto line = trimmed(take_line(lines));
    const LineScanner in(line, source_, number);
    if (!in.done()) {
      for (const auto& cell : line[0] == '{' ? sparse_cells(line, number) : dense_cells(in)) {
        append_quoted(csv, cell);
        csv += ',';
      }
      csv.pop_back();
    }
    csv += '\n';
  }
  return csv;
}

}  // namespace propense::tables
