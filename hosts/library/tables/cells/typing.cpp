#include "tables/cells/typing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/spellings.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;

// A notice if the numbers of a column are codes.
std::optional<Notice> as_codes(const Spellings& words, const std::string& name) {
  const auto notice = [&](const char* code, std::string_view cell) {
    return Notice{code, {{"cell", Notice::Cell{std::string(cell)}}}, name};
  };
  // Padding marks codes, unless they have fractions and hardly ever repeat, as measurements do.
  if (const Spelling* padded = words.padded_number()) {
    const auto [cells, spellings] = words.tally(Meaning::number);
    if (std::ranges::all_of(padded->text, is_digit) || spellings <= few_values ||
        2 * spellings < cells)
      return notice("padded_codes", padded->text);
  }
  // So do long integers, if more than a rare few of them would become equal as doubles.
  std::vector<const Spelling*> sorted;
  for (const Spelling& word : words.by_code) {
    if (is_long_integer(word.text)) sorted.push_back(&word);
  }
  const auto value = [](const Spelling* word) { return word->number.value; };
  std::ranges::stable_sort(sorted, {}, value);
  const auto lost = std::ranges::unique(sorted, {}, value).size();
  if (lost == 0 || 100 * lost < sorted.size()) return std::nullopt;
  return notice("long_codes", sorted[0]->text);
}

bool has_many_quantities(const RawColumn& raw, const Spellings& words) {
  std::set<double> seen;
  for (const double cell : raw.cells) {
    if (!std::isnan(cell) && seen.insert(cell).second && std::ssize(seen) > few_values) break;
  }
  return std::ssize(seen) + words.tally(Meaning::number, Meaning::date).spellings > few_values;
}

// A few words among numbers leave them numbers. Many different ones are codes.
ColumnKind likeliest_kind(const RawColumn& raw, const Spellings& words,
                          const Expectation& expected) {
  using enum Meaning;
  const auto numbers = words.plain_numbers + words.tally(number, unclear_number).cells;
  const auto dates = words.tally(date).cells;
  const auto others = words.tally(failed_formula, bound, boolean, time, other);
  const auto quantity = dates > numbers ? ColumnKind::date : ColumnKind::number;
  if (expected.quantity) return quantity;
  if ((numbers > 0 && words.are_bits()) || (others.spellings > few_values && words.are_times()))
    return ColumnKind::number;
  if (numbers + dates == 0 || (quantity == ColumnKind::number && as_codes(words, expected.name)))
    return ColumnKind::category;
  if ((others.spellings > few_values && 9 * others.cells > numbers + dates) ||
      others.spellings > limits::guessed_levels)
    return ColumnKind::category;
  return numbers + dates >= others.cells || has_many_quantities(raw, words) ? quantity
                                                                            : ColumnKind::category;
}

// Numbers that were met before the decimal mark was known become like those met after.
void settle_numbers(RawColumn& raw, const Spellings& words, DecimalMark mark) {
  if (mark == DecimalMark::guess) mark = DecimalMark::point;
  std::vector<double> settled(words.by_code.size());
  for (std::int32_t code = 0; code < std::ssize(settled); ++code) {
    const auto text = raw.words[code];
    const auto number = text.ends_with('-') ? std::nullopt : parse_number(text, mark);
    const bool plain = number && number->unit.empty() && !is_long_integer(text) &&
                       words.by_code[code].meaning != Meaning::missing && !is_zero_padded(text);
    settled[code] = plain ? number->value : word_cell(code);
  }
  recode(raw.cells, settled);
}

// `missing` may name numbers, such as -999.
void blank_missing_numbers(std::vector<double>& cells, const CellRules& rules) {
  for (const auto& text : rules.spec.missing) {
    const auto number = parse_number(text, DecimalMark::point);
    if (number) std::ranges::replace(cells, number->value, blank_cell);
  }
}

}  // namespace

void CellRules::fail(std::int64_t row, std::string_view column, std::string_view problem) const {
  throw InputError(fmt::format("{}: column {}: {}", place(row), in_quotes(column), problem));
}

Expectation expectation_for(std::string name, const DataSpec& spec) {
  Expectation expected{.name = std::move(name), .date_order = spec.dialect.date_order};
  expected.quantity = lists(spec.numeric, expected.name);
  expected.is_text = lists(spec.text, expected.name);
  const bool is_category = lists(spec.categorical, expected.name);
  if (is_category || expected.is_text) expected.kind = ColumnKind::category;
  if (expected.quantity ? expected.kind.has_value() : is_category && expected.is_text) {
    throw InputError(
        fmt::format("column {} is named in both {} and {}", in_quotes(expected.name),
                    runtime::setting(expected.is_text ? "data.text" : "data.categorical"),
                    runtime::setting(expected.quantity ? "data.numeric" : "data.categorical")));
  }
  return expected;
}

Column typed_column(RawColumn raw, const Expectation& expected, const CellRules& rules,
                    Notices& warnings) {
  if (raw.too_varied) {
    return {.name = expected.name,
            .kind = ColumnKind::category,
            .why_left_out = fmt::format("it has over {} different values", limits::levels)};
  }
  if (expected.kind == ColumnKind::category) {
    Notices of_letter_case;  // which means nothing in a text
    Column column = category_column(std::move(raw), expected, rules,
                                    expected.is_text ? of_letter_case : warnings);
    column.is_text = expected.is_text;
    return column;
  }
  if (!expected.holds_days) blank_missing_numbers(raw.cells, rules);
  if (raw.words.size() == 0 && expected.kind != ColumnKind::date) {
    auto unit = unit_of_plain_numbers(raw.cells);
    return {.name = expected.name, .numbers = std::move(raw.cells), .unit = std::move(unit)};
  }
  Spellings words(raw, rules);
  const ColumnKind kind = expected.kind ? *expected.kind : likeliest_kind(raw, words, expected);
  if (kind == ColumnKind::date || (kind == ColumnKind::number && !expected.is_stored_text)) {
    Column column = quantity_column(kind, raw, words, expected, rules, warnings);
    if (kind == ColumnKind::number) blank_missing_numbers(column.numbers, rules);
    return column;
  }

  // A category, with at most one notice on whether it should be one.
  const bool is_varied = has_many_quantities(raw, words);
  const auto codes = expected.is_stored_text ? std::nullopt : as_codes(words, expected.name);
  if (codes) warnings.push_back(*codes);
  if (kind == ColumnKind::number && is_varied)
    warnings.push_back({"numbers_as_text", {}, expected.name});
  if (!expected.is_stored_text) settle_numbers(raw, words, rules.decimal);
  Column column = category_column(std::move(raw), expected, rules, warnings);
  if (codes || kind == ColumnKind::number) return column;
  if (is_varied && !expected.is_stored_text) {
    warnings.push_back({"numbers_among_words", {}, expected.name});
  } else if (std::ssize(column.levels) <= limits::guessed_levels) {  // or it will be left out
    doubt_levels(column, warnings);
  }
  return column;
}

bool is_hopelessly_varied(const RawColumn& raw) {
  if (raw.words.size() <= limits::levels) return false;
  constexpr std::int64_t sampled = 100;
  for (std::int64_t k = 1; k <= sampled; ++k) {
    const auto text = raw.words[raw.words.size() - k];
    if (is_any_number(text) || parse_date(text)) return false;
  }
  return true;
}

}  // namespace propense::tables
