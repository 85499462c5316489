// A footer is told by what it is, in any language: its rows are not shaped like those above, and
// the first of them is a note or holds statistics of the columns. A row of data may have blanks or
// a stray word too, so the shape alone never decides.
#include "tables/readers/footer.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "propense/errors.hpp"
#include "tables/cells/dates.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

struct FooterRow {
  std::size_t start = 0;
  std::int64_t line = 0;
  bool is_set_apart = false;
  std::vector<std::string> cells{};

  std::string_view at(std::size_t j) const {
    return j < cells.size() ? cells[j] : std::string_view();
  }
  std::size_t first_filled() const {
    return std::ranges::find_if_not(cells, &std::string::empty) - cells.begin();
  }
  std::int64_t filled() const { return std::ssize(cells) - std::ranges::count(cells, ""); }
  bool is_one_cell() const { return filled() == 1; }
  // Unlike a row of data with a blank or two.
  bool is_thinner_than(const FooterRow& full) const {
    return is_one_cell() || 2 * filled() <= full.filled() + (is_set_apart ? 1 : 0);
  }
};
using FooterRows = std::span<const FooterRow>;

std::vector<FooterRow> last_rows(std::string_view text, std::int64_t line, Syntax syntax,
                                 std::size_t most) {
  std::vector<FooterRow> rows;
  CsvCursor cursor(text, syntax, "", line);
  for (line = cursor.line(); cursor.start_record(); line = cursor.line()) {
    rows.push_back({static_cast<std::size_t>(cursor.position() - text.data()), cursor.line(),
                    cursor.line() > line});
    cursor.skip_record();
  }
  rows.erase(rows.begin(), rows.end() - static_cast<std::ptrdiff_t>(std::min(most, rows.size())));
  for (FooterRow& row : rows) {
    cursor = CsvCursor(text.substr(row.start), syntax, "", row.line);
    if (cursor.start_record()) cursor.read_cells(row.cells);
  }
  return rows;
}

enum class Wordiness { value, word, prose };

Wordiness wordiness_of(std::string_view cell) {
  if (cell.empty() || means_missing(folded(cell)) || is_any_number(cell) || parse_date(cell))
    return Wordiness::value;
  if (std::ranges::count(cell, ' ') >= 3 || cell.find(": ") != cell.npos) return Wordiness::prose;
  // "c90" and "2024 Q1" are codes, and "1) Estimated" is none.
  const auto last = cell.substr(cell.rfind(' ') + 1);
  const bool is_code = std::ranges::any_of(cell.substr(0, cell.find(' ')), is_digit) &&
                       (last.size() < 4 || std::ranges::any_of(last, is_digit));
  return is_code ? Wordiness::value : Wordiness::word;
}

// How a row differs from all those above it.
struct Oddness {
  Oddness(const FooterRow& row, FooterRows above, std::size_t width) {
    for (std::size_t j = 0; j < width && !lacks_a_cell; ++j) {
      lacks_a_cell = row.at(j).empty() && std::ranges::none_of(above, [&](const auto& other) {
                       return other.at(j).empty();
                     });
    }
    const std::size_t j = row.first_filled();
    const Wordiness own = wordiness_of(row.at(j));
    has_caption = std::ranges::all_of(
        above, [&](const auto& other) { return wordiness_of(other.at(j)) < own; });
  }

  bool lacks_a_cell = false;
  bool has_caption = false;  // it starts with words, in a column that has none like them
};

class FooterFinder {
 public:
  FooterFinder(std::string_view text, const RecordsAbove& above, const Layout& layout)
      : text_(text), above_(above), layout_(layout), width_(layout.names.size()) {}

  bool is_note(const FooterRow& row, FooterRows above) const {
    const Oddness odd(row, above, width_);
    const bool is_prose = wordiness_of(row.at(row.first_filled())) == Wordiness::prose;
    // A row that was cut short has none of these looks.
    if (row.cells.size() < width_ &&
        (row.is_set_apart || ((is_prose || odd.has_caption) && row.is_one_cell())))
      return true;
    if (odd.lacks_a_cell && row.is_set_apart && row.is_one_cell() && width_ > 2 &&
        wordiness_of(row.at(row.first_filled())) != Wordiness::value)
      return true;
    return odd.lacks_a_cell && odd.has_caption &&
           (is_prose || row.is_set_apart || (row.is_one_cell() && width_ > 2 && above.size() >= 5));
  }

  bool is_of_totals(const FooterRow& row, FooterRows above) const {
    constexpr auto words =
        std::to_array<std::string_view>({"total", "totals", "grand total", "subtotal", "sum",
                                         "summe", "gesamt", "totale", "totaal"});
    const std::size_t j = row.first_filled();
    const std::string word = folded(row.at(j).substr(0, row.at(j).find(':')));
    const auto has_it = [&](const FooterRow& other) { return folded(other.at(j)) == word; };
    if (std::ranges::count(words, word) > 0) return std::ranges::none_of(above, has_it);
    const Oddness odd(row, above, width_);
    return (odd.lacks_a_cell || odd.has_caption || towers_over(row, above)) &&
           holds_statistics(row, odd);
  }

 private:
  std::optional<Number> number_in(std::string_view cell) const {
    return parse_any_number(cell,
                            layout_.delimiter == ';' ? DecimalMark::comma : DecimalMark::point);
  }

  // Only then is it worth adding up the columns.
  bool towers_over(const FooterRow& row, FooterRows above) const {
    std::int64_t lead = 0;
    for (std::size_t j = 0; j < std::min<std::size_t>(width_, 100); ++j) {
      const auto own = number_in(row.at(j));
      const auto is_less = [&](const FooterRow& other) {
        return 2 * std::abs(number_in(other.at(j)).value_or(Number()).value) < std::abs(own->value);
      };
      if (own) lead += std::ranges::all_of(above, is_less) ? 1 : -1;
    }
    return lead >= 0;
  }

  // Of each column in which `row` has a number, and sorted.
  std::vector<std::vector<double>> numbers_above(const FooterRow& row, double& rows) const {
    std::vector<std::vector<double>> columns(width_);
    std::vector<std::string> cells;
    for (const std::string_view text :
         {std::string_view(above_.text), text_.substr(0, row.start)}) {
      for (CsvCursor cursor(text, layout_.syntax(), "", 1); cursor.start_record(); ++rows) {
        cursor.read_cells(cells);
        for (std::size_t j = 0; j < std::min(width_, cells.size()); ++j) {
          const auto number = row.at(j).empty() ? std::nullopt : number_in(cells[j]);
          if (number) columns[j].push_back(number->value);
        }
      }
    }
    for (auto& column : columns) std::ranges::sort(column);
    return columns;
  }

  // The odder the row, the more kinds of statistic will do. A long table's sums are estimated.
  bool holds_statistics(const FooterRow& row, Oddness odd) const {
    double rows = 0;
    const auto columns = numbers_above(row, rows);
    const double times = 1 + static_cast<double>(above_.more_lines) / rows;
    const bool is_odd = odd.lacks_a_cell || odd.has_caption;
    struct {
      int numbers = 0, sums = 0, varied = 0, means = 0, others = 0;
    } found;
    for (std::size_t j = 0; j < width_; ++j) {
      const auto& values = columns[j];
      const auto own = number_in(row.at(j));
      if (!own || values.empty()) continue;
      const double value = own->value;
      const double sum = std::accumulate(values.begin(), values.end(), 0.0);
      const double largest = std::max(-values.front(), values.back());
      const bool is_sum =
          std::abs(value - times * sum) <= (times > 1 ? 0.3 : 1e-3) * std::abs(value);
      ++found.numbers;
      // In a short table, 3 below 1 and 2 is no sum.
      found.sums += is_sum && std::abs(value) > (odd.has_caption ? 1.2 : 3) * largest ? 1 : 0;
      double rounding = 0.5;
      while (rounding > 1e-6 && std::abs(std::remainder(value, 2 * rounding)) > 1e-9)
        rounding /= 10;
      const double steps = (values.back() - values.front()) / rounding;
      if (steps < 40) continue;  // any row could match
      const auto count = values.size();
      const auto is = [&](double statistic) {
        return std::abs(value - statistic) <= 1.01 * rounding;
      };
      const bool is_mean = count >= 5 && is(sum / static_cast<double>(count));
      ++found.varied;
      found.means +=
          (is_mean || (is_sum && count >= 5)) && (odd.has_caption || steps > 1000) ? 1 : 0;
      const bool is_median = is(std::midpoint(values[(count - 1) / 2], values[count / 2]));
      const bool is_extreme = value <= values.front() || value >= values.back();
      found.others += is_mean || is_median || is_extreme || is(rows) ? 1 : 0;
    }
    const auto [numbers, sums, varied, means, others] = found;
    return (sums > 0 && 2 * sums >= numbers) || (is_odd && 2 * means > varied) ||
           (odd.lacks_a_cell && odd.has_caption && rows >= 20 && 2 * others > varied);
  }

  std::string_view text_;
  const RecordsAbove& above_;
  const Layout& layout_;
  std::size_t width_;
};

}  // namespace

Notices drop_footer(std::string& text, std::int64_t first_line, const RecordsAbove& above,
                    const Layout& layout, TotalsRow totals) try {
  const std::size_t width = layout.names.size();
  const std::size_t compared = std::clamp<std::size_t>(20'000 / width, 20, 200);
  const auto own = last_rows(text, first_line, layout.syntax(), compared);
  auto all = own.size() < compared
                 ? last_rows(above.text, 1, layout.syntax(), compared - own.size())
                 : std::vector<FooterRow>();
  all.insert(all.end(), own.begin(), own.end());
  const FooterRows rows(all);
  const FooterFinder finder(text, above, layout);

  if (all.empty()) return {};
  const FooterRow& fullest = *std::ranges::max_element(all, {}, &FooterRow::filled);
  // A dozen rows, and any number of notes below them.
  std::size_t longest = 12;
  for (auto row = own.rbegin(); row != own.rend() && width > 2 &&
                                (row->is_thinner_than(fullest) || row->cells.size() < width);
       ++row)
    ++longest;
  std::size_t start = std::max<std::size_t>(1, all.size() - std::min(longest, own.size()));
  bool has_totals = false;
  for (; start < rows.size(); ++start) {
    const FooterRows body = rows.first(start);
    const auto is_odd = [&](const FooterRow& below) {
      const Oddness odd(below, body, width);
      return odd.lacks_a_cell || odd.has_caption;
    };
    if (!std::ranges::all_of(rows.subspan(start + 1), is_odd)) continue;
    has_totals = totals != TotalsRow::keep && start >= 2 && finder.is_of_totals(rows[start], body);
    const auto is_no_data = [&](const FooterRow& row) {
      return row.cells.size() < width || row.is_thinner_than(fullest) ||
             (totals != TotalsRow::keep && finder.is_of_totals(row, body));
    };
    // Below a blank line and a heading, anything may follow.
    const FooterRows judged =
        rows.subspan(start, rows[start].is_set_apart ? 1 : rows.size() - start);
    if (has_totals ||
        (finder.is_note(rows[start], body) && std::ranges::all_of(judged, is_no_data)))
      break;
  }

  Notices said;
  if (has_totals && totals == TotalsRow::guess) {
    const FooterRow& row = rows[start];
    said.push_back({"totals_row",
                    {{"line", row.line}, {"word", Notice::Cell{row.cells[row.first_filled()]}}}});
  }
  if (!has_totals && start < rows.size())
    said.push_back(
        {"notes_below_table",
         {{"line", rows[start].line}, {"rows", counted(std::ssize(rows.subspan(start)), "row")}}});
  if (totals == TotalsRow::drop && !has_totals && start > rows.size() - own.size()) --start;
  if (start < rows.size()) text.resize(rows[start].start);
  return said;
} catch (const InputError&) {
  return {};  // the record that cannot be split is reported when it is read
}

}  // namespace propense::tables
