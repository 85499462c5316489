#include "excel/worksheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "excel/grid.hpp"
#include "kit/cells.hpp"

namespace propense::readers {
namespace {

constexpr std::int64_t most_rows = 1 << 20;
constexpr std::int64_t most_columns = 1 << 14;

Place place_named(std::string_view name) {
  Place place;
  std::size_t i = 0;
  for (; i < std::min<std::size_t>(name.size(), 3) && name[i] >= 'A' && name[i] <= 'Z'; ++i)
    place.column = 26 * place.column + name[i] - 'A' + 1;
  place.row = number_in<int>(name.substr(i)).value_or(0);
  return place;
}

// What only the whole sheet shows.
struct Findings {
  // A program that cannot calculate writes 0, or nothing, as the result of a formula.
  bool is_uncalculated = false;
  // In these, a day or a time that has lost its format is a bare number.
  std::set<std::int64_t> date_columns{}, time_columns{};
};

// 08:30:00, perhaps after a day.
std::optional<double> time_of_day(std::string_view text) {
  text.remove_prefix(text.find('T') + 1);
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (text.size() < 5 || text[2] != ':') return std::nullopt;
  const auto hours = number_in<int>(text.substr(0, 2));
  const auto minutes = number_in<int>(text.substr(3, 2));
  const auto seconds = text.size() > 6 ? number_in<double>(text.substr(6)) : 0;
  if (!hours || !minutes || !seconds) return std::nullopt;
  return 3600 * *hours + 60 * *minutes + *seconds;
}

// Walks the cells that hold something, in order.
class CellReader {
 public:
  // `take` returns whether to read on.
  CellReader(const Workbook& workbook, const Workbook::Sheet& sheet,
             std::function<bool(const Cell&)> take, Findings known = {})
      : workbook_(workbook), sheet_(sheet), take_(std::move(take)), known_(std::move(known)) {
    known_.is_uncalculated |= workbook.asks_for_calculation;
    parse_xml(workbook.archive, sheet.part,
              {[this](std::string_view name, const Attributes& given) { open(name, given); },
               [this](std::string_view name, std::string_view text) { return close(name, text); }});
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    if (!first_without_result_.empty()) {
      all.push_back(fmt::format(
          "formulas such as that in {} were saved without their results, and were read as "
          "missing; open the workbook in a spreadsheet, and save it again",
          first_without_result_));
    }
    if (!first_tall_merge_.empty()) {
      all.push_back(fmt::format(
          "cells such as {} are merged over several rows, and only the first row has the value",
          first_tall_merge_));
    }
    return all;
  }

  // Null if knowing them would have changed nothing.
  std::optional<Findings> findings() const {
    const bool has_only_zeros = !workbook_.has_calculation && other_results_ == 0;
    Findings found{zero_results_ > 0 && (asks_for_calculation_ || has_only_zeros)};
    for (const auto& [column, seen] : columns_) {
      // A stray format on one of many amounts says nothing of the others.
      const auto bare = seen.days + seen.fractions + seen.other_numbers;
      if (bare > 0 && seen.days == bare && seen.times == 0 && 4 * seen.dates >= bare)
        found.date_columns.insert(column);
      if (bare > 0 && seen.fractions == bare && 4 * seen.times >= bare)
        found.time_columns.insert(column);
    }
    const bool is_news =
        found.is_uncalculated || !found.date_columns.empty() || !found.time_columns.empty();
    return is_news ? std::optional(found) : std::nullopt;
  }

 private:
  struct Seen {
    std::int64_t dates = 0, times = 0;                        // by their formats
    std::int64_t days = 0, fractions = 0, other_numbers = 0;  // by their size
  };

  void open(std::string_view name, const Attributes& attributes) {
    if (!in_cells_) return open_around_cells(name, attributes);
    if (name == "c") {
      const std::string_view stated = attributes["r"];
      const Place next =
          stated.empty() ? Place{place_.row, place_.column + 1} : place_named(stated);
      if (next.column < 1 || next.column > most_columns) fail("a cell has no valid place");
      move_to(next);
      type_ = attributes["t"];
      style_ = number_in<std::size_t>(attributes["s"]).value_or(0);
      value_.clear();
      has_formula_ = false;
    } else if (name == "row") {
      move_to({number_in<int>(attributes["r"]).value_or(place_.row + 1), 0});
    } else if (name == "f" && attributes["t"] == "array") {
      const std::string_view range = attributes["ref"];
      array_ = {place_, place_named(range.substr(range.find(':') + 1))};
    } else {
      inline_text_.open(name);
    }
  }

  // Drawings and controls have elements named `row` too.
  void open_around_cells(std::string_view name, const Attributes& attributes) {
    in_cells_ = name == "sheetData";
    asks_for_calculation_ |= name == "sheetCalcPr" && attributes.is_true("fullCalcOnLoad");
    if (name != "mergeCell" || !first_tall_merge_.empty()) return;
    const std::string_view range = attributes["ref"];
    const auto colon = range.find(':');
    if (place_named(range.substr(0, colon)).row != place_named(range.substr(colon + 1)).row)
      first_tall_merge_ = range;
  }

  void move_to(Place next) {
    if (next <= place_ || next.row < 1 || next.row > most_rows) fail("its cells are out of order");
    place_ = next;
  }

  bool close(std::string_view name, std::string_view text) {
    in_cells_ = in_cells_ && name != "sheetData";
    if (!in_cells_) return true;
    if (name == "v") value_ = text;
    has_formula_ = has_formula_ || name == "f";
    inline_text_.close(name, text);
    if (name != "c") return true;
    if (place_ <= last_taken_ || place_.column == 0) fail("its cells are nested");
    last_taken_ = place_;
    const auto& [first, last] = array_;  // of its cells, only the first has the formula
    const bool is_calculated =
        has_formula_ ||
        (place_.row <= last.row && place_.column >= first.column && place_.column <= last.column);
    if (is_calculated) check_result();
    Cell cell = finished_cell();
    cell.is_calculated = is_calculated;
    return cell.text.empty() || take_(cell);
  }

  void check_result() {
    const bool is_zero = type_ != "s" && number_in<double>(value_) == 0;
    if (is_zero && known_.is_uncalculated) value_.clear();
    const bool may_be_empty = type_ == "inlineStr" || (type_ == "str" && !known_.is_uncalculated);
    if (!value_.empty()) {
      ++(is_zero ? zero_results_ : other_results_);
    } else if (!may_be_empty && first_without_result_.empty()) {
      first_without_result_ = place_.name();
    }
  }

  Cell finished_cell() {
    std::string text = inline_text_.take();
    if (text.empty() && value_.empty()) return {place_, ""};
    if (text.empty() && (type_.empty() || type_ == "n")) return number_cell();
    const auto seconds = type_ == "d" ? time_of_day(value_) : std::nullopt;
    if (seconds && (format().is_time || value_.find('-') == std::string::npos))
      return {place_, spelt(*seconds), true};
    Seen& seen = columns_[place_.column];
    if (type_ == "d") {
      ++seen.dates;
    } else if (seen.days + seen.fractions + seen.other_numbers == 0 &&
               seen.dates + seen.times <= 2) {
      seen = {};  // this may be the header, below the dates of a title
    }
    if (!text.empty()) return {place_, std::move(text)};
    if (type_ == "b") return {place_, value_ == "0" || value_ == "false" ? "FALSE" : "TRUE"};
    if (type_ != "s") return {place_, unescaped(value_)};
    const auto index = number_in<std::size_t>(value_);
    if (!index || *index >= workbook_.strings.size()) fail(place_.name() + " has lost its text");
    return {place_, workbook_.strings[*index]};
  }

  NumberFormat format() const {
    return style_ < workbook_.formats.size() ? workbook_.formats[style_] : NumberFormat();
  }

  Cell number_cell() {
    const auto value = number_in<double>(value_);
    if (!value) return {place_, value_};
    const NumberFormat format = this->format();
    // From 0 to 1 there is no day. Excel has none before it either, but other programs do.
    const bool is_date = format.is_date && std::floor(*value) != 0;
    const bool may_be_day = !format.is_time && *value > 3'000 && *value < 80'000;  // 1908 to 2119
    Seen& seen = columns_[place_.column];
    const bool is_fraction = *value > 0 && *value < 1;
    if (*value != 0) {
      ++(is_date          ? seen.dates
         : format.is_time ? seen.times
         : may_be_day     ? seen.days
         : is_fraction    ? seen.fractions
                          : seen.other_numbers);
    }
    if (is_date || (may_be_day && known_.date_columns.contains(place_.column)))
      return {place_, date_text(seconds_of(*value))};
    const bool is_time =
        format.is_time || (is_fraction && known_.time_columns.contains(place_.column));
    std::string text = spelt(is_time ? in_seconds(*value) : *value);
    if (text.size() < format.least_digits && text.find_first_not_of("0123456789") == text.npos)
      text.insert(0, format.least_digits - text.size(), '0');
    return {place_, std::move(text), true};
  }

  // A day's fraction is good to a millisecond.
  static double in_seconds(double days) {
    return std::round(days * seconds_in_a_day * 1000) / 1000;
  }

  // Day 60 is 29 February 1900, which never was.
  double seconds_of(double serial) const {
    if (workbook_.counts_from_1904) return in_seconds(serial - 24'107);
    return in_seconds(serial - (serial > 0 && serial < 61 ? 25'568 : 25'569));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    refuse_as_damaged(fmt::format("sheet '{}': {}", sheet_.name, cause));
  }

  const Workbook& workbook_;
  const Workbook::Sheet& sheet_;
  std::function<bool(const Cell&)> take_;
  Findings known_;
  std::map<std::int64_t, Seen> columns_;
  std::int64_t zero_results_ = 0, other_results_ = 0;
  bool in_cells_ = false, asks_for_calculation_ = false;
  std::pair<Place, Place> array_;  // the corners of the last array formula
  Place place_, last_taken_;
  std::string type_, value_;
  std::size_t style_ = 0;
  bool has_formula_ = false;
  RichText inline_text_;
  std::string first_without_result_, first_tall_merge_;
};

// How many columns with roles the top of the sheet names, or -1 if the sheet is empty.
std::int64_t fitness(const Workbook& workbook, const Workbook::Sheet& sheet,
                     const Request& request) {
  constexpr std::int64_t top_rows = 100;
  std::set<std::string> found;
  bool is_empty = true;
  const CellReader top(workbook, sheet, [&](const Cell& cell) {
    is_empty = false;
    if (lists(request.roles, cell.text)) found.insert(name_key(cell.text));
    return cell.place.row <= top_rows;
  });
  return is_empty ? -1 : std::ssize(found);
}

const Workbook::Sheet& sheet_named(const Workbook& workbook, const std::string& wanted) {
  std::vector<std::string> names;
  for (const auto& sheet : workbook.sheets) {
    if (name_key(sheet.name) == name_key(wanted)) return sheet;
    names.push_back(sheet.name);
  }
  throw Refusal(fmt::format("no sheet '{}'; the workbook has {}", wanted, examples(names)));
}

const Workbook::Sheet& likeliest_sheet(const Workbook& workbook, const Request& request,
                                       std::vector<std::string>& others) {
  const Workbook::Sheet* best = &workbook.sheets.front();
  std::int64_t best_fitness = -1;
  for (const auto& sheet : workbook.sheets) {
    const auto own = sheet.is_hidden ? -1 : fitness(workbook, sheet, request);
    if (own >= 0) others.push_back(sheet.name);
    if (own <= best_fitness) continue;
    best = &sheet;
    best_fitness = own;
  }
  std::erase(others, best->name);
  return *best;
}

}  // namespace

void read_worksheet(const Workbook& workbook, const Request& request, std::int64_t allowance,
                    const std::function<void(const Description&)>& describe,
                    const std::function<void(std::string_view rows)>& take) {
  std::vector<std::string> others;
  const auto& sheet = request.sheet.empty() ? likeliest_sheet(workbook, request, others)
                                            : sheet_named(workbook, request.sheet);
  Grid grid(request.decimal_comma, allowance);
  const auto add = [&](const Cell& cell) {
    grid.add(cell);
    return true;
  };
  std::optional<CellReader> cells(std::in_place, workbook, sheet, add);
  if (const auto findings = cells->findings()) {
    grid = Grid(request.decimal_comma, allowance);
    cells.emplace(workbook, sheet, add, *findings);
  }
  grid.end_row();
  Description description{.rows = grid.rows(),
                          .sheet = sheet.name,
                          .other_sheets = others,
                          .warnings = cells->warnings()};
  if (const auto row = grid.first_idle_row(); row > 0) {
    description.warnings.push_back(fmt::format(
        "rows such as {} were skipped, as they hold only formulas that were filled down", row));
  }
  describe(description);
  grid.hand_over(take);
}

}  // namespace propense::readers
