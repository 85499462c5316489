#include "tables/cells/labels.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

// Folded, with 1.0, 1,0, +1 and true as 1.
std::string answer_key(std::string_view text) {
  if (const auto value = boolean_in(folded(text))) return number_text(*value);
  const auto number = parse_any_number(text);
  return number && number->unit.empty() && !is_long_integer(text) ? number_text(number->value)
                                                                  : folded(text);
}

// NaN if missing, and nothing for an unknown word.
std::optional<double> known_answer(const std::string& key) {
  if (key == "1" || key == "yes" || key == "y" || key == "positive") return 1;
  if (key == "0" || key == "-1" || key == "no" || key == "n" || key == "negative") return 0;
  if (means_missing(key)) return blank_cell;
  return std::nullopt;
}

std::optional<double> answer(std::string_view text, Cells role,
                             const std::set<std::string>& positive_keys, const DataSpec& spec) {
  const std::string key = answer_key(text);
  if (positive_keys.contains(key)) return 1;
  if (means_missing(key) || lists(spec.missing, text)) return blank_cell;
  if (!positive_keys.empty()) return 0;
  if (role == Cells::answer && verdict_in(text) == Verdict::unsure) return blank_cell;
  if (role == Cells::label && (key == "unlabeled" || key == "unlabelled")) return 0;
  if (key == "none" || key == ".") return blank_cell;
  return known_answer(key);
}

std::string complaint(std::string_view text, Cells role) {
  const std::string found = ", not " + runtime::in_quotes(text);
  if (role == Cells::answer) return "expected yes or 1, no or 0, unsure, or a blank" + found;
  const std::string fix = "; correct it, or give " + runtime::setting("data.positive") +
                          " with the value that marks a positive";
  if (role == Cells::truth) return "expected the true class as 1 or 0, or yes or no" + found + fix;
  return "expected 1, yes, y, true or positive for a labeled row, or 0, -1, no, n, false, NA or a "
         "blank for an unlabeled one" +
         found + fix;
}

}  // namespace

std::optional<double> meaning_of(std::string_view text, Cells role) {
  return answer(text, role, {}, {});
}

std::optional<Verdict> verdict_in(std::string_view text) {
  static const std::vector<std::string> unsure{"unsure",          "not sure", "unclear",
                                               "uncertain",       "unknown",  "don't know",
                                               "don\u2019t know", "?"};
  if (lists(unsure, text)) return Verdict::unsure;
  const auto value = meaning_of(text, Cells::truth);
  if (!value) return std::nullopt;
  return std::isnan(*value) ? Verdict::blank : *value == 1 ? Verdict::yes : Verdict::no;
}

std::vector<double> answers(const RawColumn& raw, const std::string& name, Cells role,
                            std::span<const std::string> positive, const CellRules& rules) {
  std::set<std::string> positive_keys;
  for (const auto& value : positive) positive_keys.insert(answer_key(value));
  const auto meanings =
      raw.words.mapped([&](auto text) { return answer(text, role, positive_keys, rules.spec); });
  std::vector<double> values(raw.cells.size());
  for (std::int64_t row = 0; row < std::ssize(values); ++row) {
    const auto code = word_code(raw.cells[row]);
    const auto value = code < 0 ? blank_cell : meanings[code];
    if (!value) rules.fail(row, name, complaint(raw.words[code], role));
    if (std::isnan(*value) && role == Cells::truth) {
      rules.fail(row, name,
                 "the true class is missing; it is needed on every row (a column that "
                 "is known on some rows only goes in " +
                     runtime::setting("data.verified") + ")");
    }
    values[row] = *value;
  }
  return values;
}

Notices doubts_about_marks(const RawColumn& raw, const std::string& name) {
  std::set<std::string> marks;
  for (const std::string& key : raw.words.mapped(answer_key)) {
    if (key == "negative") return {{"negative_label", {}, name}};
    const auto meaning = known_answer(key);
    if (!meaning || *meaning == 1) continue;
    marks.insert(std::isnan(*meaning) ? "a blank" : key == "-1" ? "-1" : "0 or no");
  }
  if (std::ranges::any_of(raw.cells, [](double cell) { return word_code(cell) < 0; }))
    marks.insert("a blank");
  if (marks.size() < 2) return {};
  return {{"two_unlabeled_marks", {{"one", *marks.begin()}, {"other", *++marks.begin()}}, name}};
}

bool has_value(const RawColumn& raw, const std::string& value) {
  return std::ranges::count(raw.words.mapped(answer_key), answer_key(value)) > 0;
}

bool is_yes_or_no(const RawColumn& raw) {
  return std::ranges::all_of(raw.words.mapped(answer_key),
                             [](const auto& key) { return known_answer(key).has_value(); });
}

bool is_own_word(const std::string& positive) {
  const std::string key = answer_key(positive);
  return !known_answer(key) && !parse_number(key, DecimalMark::point);
}

}  // namespace propense::tables
