#include "tables/role_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/cells/labels.hpp"

namespace propense::tables {

std::vector<double> RoleReader::values(const RawRows& raw, const Role& role,
                                       const CellRules& rules) {
  if (!assigned_.by_role.contains(role.key)) return {};
  const auto field = assigned_.by_role.at(role.key);
  if (is_yes_or_no(role.cells)) {
    auto marks = marks_in(raw, field, role.cells, rules);
    if (role.cells != Cells::label) return marks;
    for (const auto other : assigned_.more_labels) {
      std::ranges::transform(marks, marks_in(raw, other, role.cells, rules), marks.begin(),
                             [](double one, double more) { return std::fmax(one, more); });
    }
    return marks;
  }
  const std::string& name = layout_.names[field];
  Notices no_warnings;
  auto values = role.cells == Cells::name
                    ? name_codes_in(raw, field)
                    : typed_column(assigned_.cells_of(raw, field), {name, ColumnKind::number},
                                   rules, no_warnings)
                          .numbers;
  for (std::int64_t row = 0; row < raw.rows; ++row) {
    const char* expected = objection(role, values[row]);
    if (expected == nullptr) continue;
    rules.fail(row, name,
               fmt::format("expected {}, not {}", expected,
                           std::isnan(values[row]) ? "a blank" : number_text(values[row])));
  }
  return values;
}

std::vector<double> RoleReader::name_codes_in(const RawRows& raw, std::int64_t field) const {
  const RawColumn& column = assigned_.cells_of(raw, field);
  const bool holds_na = !layout_.sheet.empty() && is_na_a_word(column);
  std::vector<double> codes = column.cells;
  recode(codes, column.words.mapped([&](std::string_view word) {
    word = runtime::trimmed(word);
    const double code = name_code(word);
    const bool is_name = layout_.columns[field].is_text ? !word.empty() : holds_na && word == "NA";
    return is_name && std::isnan(code) ? name_code(runtime::in_quotes(word)) : code;
  }));
  return codes;
}

std::vector<double> RoleReader::marks_in(const RawRows& raw, std::int64_t field, Cells cells,
                                         const CellRules& rules) {
  const RawColumn& column = assigned_.cells_of(raw, field);
  std::vector<std::string> positive;
  if (cells != Cells::answer) {
    if (spec_.may_split_positive && has_value(column, spec_.positive[0]))
      spec_.may_split_positive = false;
    positive = spec_.may_split_positive ? split_at_commas(spec_.positive[0]) : spec_.positive;
  }
  for (const auto& value : positive) {
    if (!has_value(column, value)) continue;
    has_positive_.insert(field);
    positives_seen_.insert(value);
  }
  // It may be meant for just one of several columns, while another says yes and no.
  const bool are_several =
      (!spec_.label.empty() && !spec_.truth.empty()) || !assigned_.more_labels.empty();
  if (are_several && !has_positive_.contains(field) && is_yes_or_no(column) &&
      (!is_scored_ || std::ranges::all_of(positive, is_own_word)))
    positive.clear();
  return answers(column, layout_.names[field], cells, positive, rules);
}

RowFacts RoleReader::facts(const RawRows& raw, const CellRules& rules,
                           std::vector<std::string>& problems, Notices& warnings) {
  RowFacts facts;
  // A LIBSVM file to be scored need not have leading numbers.
  if (is_scored_ && layout_.format == Format::libsvm && raw.columns[0].words.size() == 0)
    return facts;
  for (const Role& role : roles) {
    try {
      facts.*role.values = values(raw, role, rules);
    } catch (const InputError& error) {
      problems.emplace_back(error.what());
    }
  }
  const bool has_label = assigned_.by_role.contains("label");
  const auto marked = assigned_.by_role.find(has_label ? "label" : "truth");
  if (is_scored_ || marked == assigned_.by_role.end()) return facts;
  const RawColumn& column = assigned_.cells_of(raw, marked->second);
  const std::string& name = layout_.names[marked->second];
  if (std::exchange(spec_.may_split_positive, false) && !positives_seen_.empty())
    spec_.positive = split_at_commas(spec_.positive[0]);
  for (const auto& value : spec_.positive) {
    if (positives_seen_.contains(value)) continue;
    constexpr std::size_t shown = 30;
    auto words = column.words.mapped([](std::string_view word) { return std::string(word); });
    words.resize(std::min(shown, words.size()));
    problems.push_back(fmt::format("{}: column {} never holds {}, the value of {}{}",
                                   spec_.source_name(), runtime::in_quotes(name),
                                   runtime::in_quotes(value), runtime::setting("data.positive"),
                                   runtime::suggestion(value, words)));
  }
  if (has_label) std::ranges::move(doubts_about_marks(column, name), std::back_inserter(warnings));
  return facts;
}

}  // namespace propense::tables
