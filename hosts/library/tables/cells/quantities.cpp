// Columns of numbers and of dates.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/spellings.hpp"

namespace propense::tables {
namespace {

using runtime::in_quotes;
using runtime::setting;

class QuantityReader {
 public:
  QuantityReader(RawColumn& raw, Spellings& words, const Expectation& expected,
                 const CellRules& rules, Notices& warnings)
      : raw_(raw), words_(words), expected_(expected), rules_(rules), warnings_(warnings) {}

  Column numbers() {
    const bool takes_booleans = is_declared() || words_.are_bits();
    const bool takes_times = words_.are_times();
    settle_mark();
    refuse_bare_days();
    Column column = words_aside(ColumnKind::number, [&](const Spelling& word) {
      return word.is(Meaning::date, Meaning::other) || (word.is(Meaning::time) && !takes_times) ||
             (word.is(Meaning::boolean) && !takes_booleans);
    });
    column.unit = common_unit();
    warn_of("bounds", first(Meaning::bound));
    warn_of("dashes", words_.first([](const Spelling& word) {
      return word.is(Meaning::maybe_missing) && word.text == "-";
    }));
    if (!is_declared()) warn_of("padded_numbers", words_.padded_number());
    if (const Spelling* unclear = first(Meaning::unclear_number)) fail_on_mark(*unclear);
    column.numbers = converted([](const Spelling& word) { return word.number.value; });
    return column;
  }

  Column dates() {
    refuse_bare_days();
    refuse_half_converted_dates();
    Column column =
        words_aside(ColumnKind::date, [](const Spelling& word) { return !word.is(Meaning::date); });
    column.date_order = date_order();
    if (!rules_.spec.first_year) {
      warn_of("short_years",
              words_.first([](const Spelling& word) { return word.date.short_year; }),
              {{"first", usual_first_year}, {"last", usual_first_year + 99}});
    }
    column.numbers = converted([&](const Spelling& word) {
      const auto days = word.date.days(column.date_order);
      if (!days) fail_on_date(word, column.date_order);
      return *days;
    });
    return column;
  }

 private:
  bool is_declared() const { return expected_.kind || expected_.quantity; }

  const Spelling* first(Meaning meaning) const {
    return words_.first([&](const Spelling& word) { return word.is(meaning); });
  }

  // A program may write the numbers that it computes with a point, and those typed with a comma.
  void settle_mark() {
    const Spelling* unclear = first(Meaning::unclear_number);
    if (unclear == nullptr) return;
    MarkVotes votes;
    for (const Spelling& word : words_.by_code) votes.add(word.text, false);
    const DecimalMark mark = votes.winner();
    const auto has_fraction = [](double cell) { return std::abs(cell - std::floor(cell)) > 0; };
    if (mark == DecimalMark::guess ||
        (rules_.decimal != DecimalMark::guess && std::ranges::any_of(raw_.cells, has_fraction)))
      return;
    if (mark == DecimalMark::comma) warn_of("own_decimal_mark", unclear);
    words_.read_with(mark);
  }

  // Programs count days from 1900, 1904, 1960 or 1970.
  void refuse_bare_days() const {
    if (expected_.holds_days ||
        (first(Meaning::date) == nullptr && expected_.kind != ColumnKind::date))
      return;
    const auto day =
        std::ranges::find_if(raw_.cells, [](double x) { return x > 10'000 && x < 80'000; });
    if (day == raw_.cells.end()) return;
    fail(
        day - raw_.cells.begin(),
        fmt::format("it has numbers such as {} in place of dates, which may be days that have lost "
                    "their format; write all its dates alike",
                    number_text(*day)));
  }

  // A spreadsheet that expects the other order makes a wrong date of 01/02/2023, and leaves
  // 29/01/2023 as text.
  void refuse_half_converted_dates() const {
    bool may_be_swapped = false;
    for (const Spelling& word : words_.by_code) {
      const auto& [day_first, month_first, short_year] = word.date;
      if (!day_first || !month_first) continue;
      const std::string date = date_text(*day_first);
      if (day_first != month_first || date.substr(date.size() - 2) > "12") return;
      may_be_swapped |= date.substr(date.size() - 2) != date.substr(date.size() - 5, 2);
    }
    const Spelling* left = date_with_one_order();
    if (left == nullptr || !may_be_swapped) return;
    fail(left->first_row,
         fmt::format("{} was left as text, and only days up to 12 were made dates, so a "
                     "spreadsheet has most likely swapped their day and month; import the column "
                     "again as text, or name it in {}",
                     in_quotes(left->text), setting("data.ignore")));
  }

  const Spelling* date_with_one_order() const {
    return words_.first([](const Spelling& word) {
      return word.is(Meaning::date) && !(word.date.day_first && word.date.month_first);
    });
  }

  DateOrder date_order() const {
    if (expected_.date_order != DateOrder::guess) return expected_.date_order;
    if (const Spelling* telling = date_with_one_order())
      return telling->date.day_first ? DateOrder::day_first : DateOrder::month_first;
    const auto has_two_readings = [](const Spelling& word) {
      return word.date.day_first != word.date.month_first;
    };
    if (expected_.usual_order == DateOrder::guess || words_.first(has_two_readings) == nullptr)
      return DateOrder::guess;
    warnings_.push_back({"date_order_of_training",
                         {{"order", std::string(name_of(expected_.usual_order))}},
                         expected_.name});
    return expected_.usual_order;
  }

  // A column whose levels are the cells that are not of its kind. Those become blanks among the
  // rest.
  template <class IsStray>
  Column words_aside(ColumnKind kind, const IsStray& is_stray) {
    const bool are_numbers_strays = kind == ColumnKind::date && !expected_.holds_days;
    std::vector<double> as_stray(words_.by_code.size(), blank_cell);
    std::int64_t strays = are_numbers_strays ? words_.plain_numbers : 0;
    for (std::int32_t code = 0; code < std::ssize(as_stray); ++code) {
      Spelling& word = words_.by_code[code];
      if (!word.has_value() || !is_stray(word)) continue;
      if (word.text == expected_.name)
        fail(word.first_row, "the header is repeated here; delete the row");
      as_stray[code] = word_cell(code);
      strays += std::exchange(word.count, 0);
    }
    if (strays == 0) return {.name = expected_.name, .kind = kind};
    RawColumn aside{raw_.cells, raw_.words};
    for (std::size_t row = 0; row < aside.cells.size(); ++row) {
      if (!std::isnan(aside.cells[row]))
        (are_numbers_strays ? raw_.cells : aside.cells)[row] = blank_cell;
    }
    recode(aside.cells, as_stray);
    Column column = category_column(std::move(aside), expected_, rules_, warnings_);
    column.kind = kind;
    const bool are_few =
        10 * strays <= std::ssize(raw_.cells) && expected_.words == Expectation::Words::few;
    if (is_declared() && !are_few && expected_.words != Expectation::Words::taken &&
        !column.levels.empty())
      fail_on_strays(column);
    return column;
  }

  void warn_of(const char* notice, const Spelling* word, Notice::Values values = {}) const {
    if (word == nullptr) return;
    values.emplace_back("cell", Notice::Cell{std::string(word->text)});
    warnings_.push_back({notice, std::move(values), expected_.name});
  }

  template <class ValueOf>
  std::vector<double> converted(const ValueOf& value_of) {
    warn_of("failed_formulas", first(Meaning::failed_formula));
    std::vector<double> values(words_.by_code.size());
    std::ranges::transform(words_.by_code, values.begin(), [&](const Spelling& word) {
      return word.has_value() ? value_of(word) : blank_cell;
    });
    recode(raw_.cells, values);
    return std::move(raw_.cells);
  }

  // 12 beside 12%, or $5 beside €5, cannot be put on one scale.
  std::optional<std::string> common_unit() const {
    auto unit = unit_of_plain_numbers(raw_.cells);
    for (const Spelling& word : words_.by_code) {
      if (!word.is(Meaning::number, Meaning::bound) || word.number.value == 0) continue;
      if (unit && *unit != word.number.unit) {
        fail(word.first_row,
             in_quotes(word.text) + " is not in the unit of the other cells; write them all alike");
      }
      unit = word.number.unit;
    }
    return unit;
  }

  [[noreturn]] void fail(std::int64_t row, std::string_view problem) const {
    rules_.fail(row, expected_.name, problem);
  }

  [[noreturn]] void fail_on_strays(const Column& strays) const {
    const auto cell = std::ranges::find_if(strays.codes, [](auto code) { return code >= 0; });
    std::vector<std::string> words{in_quotes(strays.levels[*cell])};
    for (const std::string& word : strays.levels) {
      if (word != strays.levels[*cell] && std::ssize(words) < few_values)
        words.push_back(in_quotes(word));
    }
    fail(cell - strays.codes.begin(),
         fmt::format("expected a {}, not {}; correct such cells, or name their words in {}",
                     name_of(strays.kind), runtime::joined(words), setting("data.missing")));
  }

  [[noreturn]] void fail_on_mark(const Spelling& word) const {
    if (rules_.decimal == DecimalMark::guess) {
      fail(word.first_row,
           fmt::format("{} may have a decimal mark or a thousands mark; give {} or {}",
                       in_quotes(word.text), setting("data.decimal", "point"),
                       setting("data.decimal", "comma")));
    }
    fail(word.first_row,
         fmt::format("{} is not a number with the decimal {} that this table is read with; correct "
                     "it, give {}, or name the column in {}",
                     in_quotes(word.text), name_of(rules_.decimal), setting("data.decimal"),
                     setting("data.categorical")));
  }

  [[noreturn]] void fail_on_date(const Spelling& word, DateOrder order) const {
    if (order == DateOrder::guess) {
      fail(word.first_row,
           fmt::format("the date {} may have its day or its month first; give {} or {}",
                       in_quotes(word.text), setting("data.date_order", "dmy"),
                       setting("data.date_order", "mdy")));
    }
    fail(word.first_row,
         fmt::format("{} is not a date in the order {} that this column is read "
                     "with; correct it, or give {}",
                     in_quotes(word.text), name_of(order), setting("data.date_order")));
  }

  RawColumn& raw_;
  Spellings& words_;
  const Expectation& expected_;
  const CellRules& rules_;
  Notices& warnings_;
};

}  // namespace

Column quantity_column(ColumnKind kind, RawColumn& raw, Spellings& words,
                       const Expectation& expected, const CellRules& rules, Notices& warnings) {
  QuantityReader reader(raw, words, expected, rules, warnings);
  return kind == ColumnKind::date ? reader.dates() : reader.numbers();
}

std::optional<std::string> unit_of_plain_numbers(std::span<const double> cells) {
  const auto is_not_zero = [](double cell) { return !std::isnan(cell) && cell != 0; };
  return std::ranges::any_of(cells, is_not_zero) ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace propense::tables
