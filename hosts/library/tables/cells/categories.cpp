#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "runtime/text.hpp"
#include "tables/cells/labels.hpp"
#include "tables/cells/typing.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

// Turns each number into a word, and counts the words.
std::vector<std::int64_t> count_as_words(RawColumn& raw) {
  std::vector<std::int64_t> counts;
  for (double& cell : raw.cells) {
    if (!std::isnan(cell)) cell = word_cell(raw.words.code(number_text(cell)));
    counts.resize(raw.words.size());
    if (const auto code = word_code(cell); code >= 0) ++counts[code];
  }
  return counts;
}

// Without a final period, and with the marks between words left out.
std::string skeleton(std::string_view level) {
  std::string word = folded(level);
  if (word.ends_with('.')) word.pop_back();
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string kept;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool joins = word[i] == '-' && i > 0 && is_letter(word[i - 1]) && is_letter(word[i + 1]);
    if (!joins && word[i] != ' ' && word[i] != '_') kept += word[i];
  }
  return kept;
}

}  // namespace

bool is_na_a_word(const RawColumn& raw) {
  if (raw.words.find("NA") < 0 || is_yes_or_no(raw)) return false;
  const auto is_blank = [](double cell) { return std::isnan(cell) && word_code(cell) < 0; };
  const auto are_codes = raw.words.mapped([](std::string_view word) {
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    return word.size() >= 2 && word.size() <= 5 && std::ranges::all_of(word, is_capital);
  });
  return std::ranges::any_of(raw.cells, is_blank) ||
         (are_codes.size() > 1 && std::ranges::count(are_codes, false) == 0);
}

Column category_column(RawColumn raw, const Expectation& expected, const CellRules& rules,
                       Notices& warnings) {
  const bool holds_na = expected.may_hold_na && is_na_a_word(raw);
  const auto counts = count_as_words(raw);
  std::map<std::string, std::vector<std::int32_t>> spellings;
  for (std::int32_t code = 0; code < std::ssize(counts); ++code) {
    const auto text = raw.words[code];
    const bool is_missing = expected.is_stored_text
                                ? runtime::trimmed(text).empty()
                                : !expected.is_as_declared && means_missing(folded(text)) &&
                                      !lists(expected.levels, text) && !(holds_na && text == "NA");
    if (counts[code] == 0 || is_missing || lists(rules.spec.missing, text)) continue;
    spellings[folded(text, rules.spec.match_case) +
              (expected.is_exact ? '\0' + std::string(text) : "")]
        .push_back(code);
  }

  Column column{.name = expected.name, .kind = ColumnKind::category};
  std::vector<std::int32_t> level_of(counts.size(), Column::missing_code);
  bool has_merged = false;
  for (const auto& [key, codes] : spellings) {
    // A level is shown in its commonest spelling, so that the order of the rows does not matter.
    const auto rank = [&](auto code) { return std::pair(-counts[code], raw.words[code]); };
    const auto commonest = raw.words[std::ranges::min(codes, {}, rank)];
    const auto shown = expected.is_exact ? commonest : runtime::trimmed(commonest);
    for (const auto code : codes) {
      level_of[code] = static_cast<std::int32_t>(column.levels.size());
      // In short codes, such as a and A, the case may well carry meaning.
      const auto other = runtime::trimmed(raw.words[code]);
      if (key.size() == 1 && other != shown && !std::exchange(has_merged, true)) {
        warnings.push_back({"merged_levels",
                            {{"one", Notice::Cell{std::string(shown)}},
                             {"other", Notice::Cell{std::string(other)}}},
                            column.name});
      }
    }
    column.levels.emplace_back(shown);
  }
  column.codes.reserve(raw.cells.size());
  for (const double cell : raw.cells) {
    const auto code = word_code(cell);
    column.codes.push_back(code < 0 ? Column::missing_code : level_of[code]);
  }
  return column;
}

void doubt_levels(const Column& column, Notices& warnings) {
  std::map<std::string, std::string_view> seen;
  for (const auto& level : column.levels) {
    const auto [twin, is_new] = seen.emplace(skeleton(level), level);
    if (is_new || folded(twin->second) == folded(level)) continue;
    return warnings.push_back(
        {"similar_levels",
         {{"one", Notice::Cell{std::string(twin->second)}}, {"other", Notice::Cell{level}}},
         column.name});
  }
  constexpr std::size_t many = 20;
  const auto starts_with_digit = [](const std::string& level) { return is_digit(level[0]); };
  if (column.levels.size() <= many || !std::ranges::all_of(column.levels, starts_with_digit))
    return;
  warnings.push_back(
      {"digits_as_levels",
       {{"cell", Notice::Cell{column.levels[0]}}, {"levels", std::ssize(column.levels)}},
       column.name});
}

}  // namespace propense::tables
