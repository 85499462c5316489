#include "tables/readers/libsvm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/limits.hpp"
#include "tables/sparse_columns.hpp"

namespace propense::tables {
namespace {

bool is_space(char c) { return c == ' ' || c == '\t'; }

std::string_view take_token(std::string_view& text) {
  const char* end = text.data() + text.size();
  const char* after = std::find_if(text.data(), end, is_space);
  const std::string_view token(text.data(), after);
  text = {std::find_if_not(after, end, is_space), end};
  return token;
}

std::optional<SparseEntry> parse_entry(std::string_view token) {
  SparseEntry entry;
  const char* end = token.data() + token.size();
  auto [at, error] = std::from_chars(token.data(), end, entry.first);
  if (error != std::errc() || at == end || *at++ != ':') return std::nullopt;
  if (end - at > 1 && at[0] == '+' && at[1] != '-') ++at;
  if (scan_number(at, end, '.', entry.second) != end) return std::nullopt;
  return entry;
}

// In the order of their indices. Returns what is wrong, if anything.
std::string read_entries(std::string_view text, std::int64_t least_index,
                         std::vector<SparseEntry>& entries) {
  entries.clear();
  if (text.starts_with("qid:")) take_token(text);
  while (!text.empty()) {
    const auto token = take_token(text);
    const auto entry = parse_entry(token);
    if (!entry || entry->first < 0) {
      return "expected index:value, such as 3:0.5, not " + runtime::in_quotes(token);
    }
    if (entry->first < least_index) {
      return fmt::format(
          "index 0, where columns are counted from 1; give {} if this file counts from 0, or {} if "
          "its lines start with label:weight",
          runtime::setting("data.first_index", "0"),
          runtime::setting("data.label_weights", "true"));
    }
    if (entry->first > limits::sparse_columns) {
      return fmt::format("index {} is past the limit of {} columns", entry->first,
                         limits::sparse_columns);
    }
    entries.push_back(*entry);
  }
  if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
  const auto twice = std::ranges::adjacent_find(entries, {}, &SparseEntry::first);
  return twice == entries.end() ? "" : fmt::format("index {} is given twice", twice->first);
}

// Returns what is wrong, if anything.
std::string take_label_and_weight(LibsvmRecord& record, std::int64_t line, ParsedChunk& parsed) {
  if (!record.leading.empty()) return "";
  const auto token = take_token(record.entries);
  const auto weight = parse_number(token.substr(token.find(':') + 1), DecimalMark::point);
  if (!weight || weight->value <= 0)
    return "expected label:weight, with a weight above 0, not " + runtime::in_quotes(token);
  record.leading = token.substr(0, token.find(':'));
  parsed.weights.push_back({line, weight->value});
  return "";
}

}  // namespace

LibsvmRecord::LibsvmRecord(std::string_view line)
    : entries(runtime::trimmed(line.substr(0, line.find('#')))) {
  auto rest = entries;
  if (const auto first = take_token(rest); first.find(':') == first.npos) {
    leading = first;
    entries = rest;
  }
}

bool looks_like_libsvm(std::string_view start) {
  while (!start.empty()) {
    LibsvmRecord record(take_line(start));
    if (!record.leading.empty() && !parse_number(record.leading, DecimalMark::point)) return false;
    if (record.entries.empty()) continue;
    const auto token = take_token(record.entries);
    return token.starts_with("qid:") || parse_entry(token.substr(token.starts_with('+') ? 1 : 0));
  }
  return false;
}

bool looks_like_label_weights(std::string_view start) {
  while (!start.empty()) {
    LibsvmRecord record(take_line(start));
    if (record.is_blank()) continue;
    const auto first = take_token(record.entries);
    const auto entry = parse_entry(first.substr(first.starts_with('+') ? 1 : 0));
    if (!record.leading.empty() || !entry || std::abs(entry->first) > 1) return false;
  }
  return true;
}

void parse_libsvm(const Chunk& chunk, const Layout& layout, std::int64_t least_index,
                  std::string_view source, ParsedChunk& parsed) {
  parsed.reset(1, chunk.lines);
  std::vector<SparseEntry> entries;
  std::string_view rest = chunk.text;
  for (auto line = chunk.first_line; !rest.empty() && parsed.problems.size() < limits::problems;
       ++line) {
    LibsvmRecord record(take_line(rest));
    if (record.is_blank()) continue;
    std::string problem =
        layout.has_label_weights ? take_label_and_weight(record, line, parsed) : "";
    if (problem.empty()) problem = read_entries(record.entries, least_index, entries);
    if (!problem.empty()) {
      parsed.problems.push_back(fmt::format("{}:{}: {}", source, line, problem));
      continue;
    }
    add_sparse_row(parsed.entries, entries);
    parsed.cell(0) = parsed.word(0, record.leading);
    parsed.lines.add(parsed.rows++, line);
  }
}

}  // namespace propense::tables
