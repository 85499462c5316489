#include "tables/cells/spellings.hpp"

#include <cmath>

#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

Spelling understood(std::string_view text, const DataSpec& spec, DecimalMark mark) {
  const std::string word = folded(text);
  if (means_missing(word) || lists(spec.missing, word)) return {text, Meaning::missing};
  if (may_mean_missing(word)) return {text, Meaning::maybe_missing};
  if (const auto number = parse_number(word, mark)) return {text, Meaning::number, *number};
  if (const auto date =
          parse_date(word, static_cast<int>(spec.first_year.value_or(usual_first_year)))) {
    const double days = date->day_first ? *date->day_first : *date->month_first;
    if (!spec.missing.empty() && lists(spec.missing, date_text(days)))
      return {text, Meaning::missing};
    return {text, Meaning::date, {}, *date};
  }
  if (const auto bound = parse_bound(word, mark)) return {text, Meaning::bound, *bound};
  if (const auto value = boolean_in(word)) return {text, Meaning::boolean, {*value}};
  if (const auto seconds = parse_time(word)) return {text, Meaning::time, {*seconds}};
  if (word.starts_with('#') && (word.ends_with('!') || word == "#name?"))
    return {text, Meaning::failed_formula};
  return {text, is_any_number(word) ? Meaning::unclear_number : Meaning::other};
}

}  // namespace

Spellings::Spellings(const RawColumn& raw, const CellRules& rules) : raw_(raw), rules_(rules) {
  read_with(rules.decimal);
}

void Spellings::read_with(DecimalMark mark) {
  by_code = raw_.words.mapped([&](auto text) { return understood(text, rules_.spec, mark); });
  plain_numbers = 0;
  for (std::int64_t row = 0; row < std::ssize(raw_.cells); ++row) {
    if (const auto code = word_code(raw_.cells[row]); code >= 0) {
      if (by_code[code].count++ == 0) by_code[code].first_row = row;
    } else if (!std::isnan(raw_.cells[row])) {
      ++plain_numbers;
    }
  }
}

const Spelling* Spellings::padded_number() const {
  return first([](const Spelling& word) {
    return word.is(Meaning::number, Meaning::unclear_number) && is_zero_padded(word.text);
  });
}

bool Spellings::are_bits() const {
  const auto is_bit = [](double x) { return x == 0 || x == 1 || std::isnan(x); };
  const auto fits = [&](const Spelling& word) {
    return !word.has_value() ||
           (word.is(Meaning::boolean, Meaning::number) && is_bit(word.number.value));
  };
  return padded_number() == nullptr && std::ranges::all_of(by_code, fits) &&
         std::ranges::all_of(raw_.cells, is_bit);
}

bool Spellings::are_times() const {
  const auto fits = [](const Spelling& word) {
    return !word.has_value() || word.is(Meaning::time);
  };
  return plain_numbers == 0 && std::ranges::all_of(by_code, fits);
}

}  // namespace propense::tables
