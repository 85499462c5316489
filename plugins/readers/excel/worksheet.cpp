#include "excel/worksheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kit/cells.hpp"

namespace propense::readers {
namespace {

constexpr std::int64_t most_rows = 1 << 20;
constexpr std::int64_t most_columns = 1 << 14;

struct Place {
  std::int64_t row = 0;  // both count from 1
  std::int64_t column = 0;

  auto operator<=>(const Place&) const = default;

  std::string name() const {
    std::string letters;
    for (auto rest = column; rest > 0; rest = (rest - 1) / 26)
      letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
    return letters + std::to_string(row);
  }
};

Place place_named(std::string_view name) {
  Place place;
  std::size_t i = 0;
  for (; i < std::min<std::size_t>(name.size(), 3) && name[i] >= 'A' && name[i] <= 'Z'; ++i)
    place.column = 26 * place.column + name[i] - 'A' + 1;
  place.row = number_in<int>(name.substr(i)).value_or(0);
  return place;
}

struct Cell {
  Place place;
  std::string text;
  bool is_number = false;
};

// Walks the cells that hold something, in order.
class CellReader {
 public:
  // `take` returns whether to read on.
  CellReader(const Workbook& workbook, const Workbook::Sheet& sheet,
             std::function<bool(const Cell&)> take)
      : workbook_(workbook), sheet_(sheet), take_(std::move(take)) {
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

 private:
  void open(std::string_view name, const Attributes& attributes) {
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
    } else if (name == "mergeCell" && first_tall_merge_.empty()) {
      const std::string_view range = attributes["ref"];
      const auto colon = range.find(':');
      if (place_named(range.substr(0, colon)).row != place_named(range.substr(colon + 1)).row)
        first_tall_merge_ = range;
    } else {
      inline_text_.open(name);
    }
  }

  void move_to(Place next) {
    if (next <= place_ || next.row < 1 || next.row > most_rows) fail("its cells are out of order");
    place_ = next;
  }

  bool close(std::string_view name, std::string_view text) {
    if (name == "v") value_ = text;
    has_formula_ = has_formula_ || name == "f";
    inline_text_.close(name, text);
    if (name != "c") return true;
    if (place_ <= last_taken_ || place_.column == 0) fail("its cells are nested");
    last_taken_ = place_;
    if (has_formula_ && value_.empty() && type_ != "str" && first_without_result_.empty())
      first_without_result_ = place_.name();
    const Cell cell = finished_cell();
    return cell.text.empty() || take_(cell);
  }

  Cell finished_cell() {
    if (std::string text = inline_text_.take(); !text.empty() || value_.empty())
      return {place_, std::move(text)};
    if (type_ == "b") return {place_, value_ == "0" || value_ == "false" ? "FALSE" : "TRUE"};
    if (type_.empty() || type_ == "n") return number_cell();
    if (type_ != "s") return {place_, unescaped(value_)};
    const auto index = number_in<std::size_t>(value_);
    if (!index || *index >= workbook_.strings.size()) fail(place_.name() + " has lost its text");
    return {place_, workbook_.strings[*index]};
  }

  Cell number_cell() const {
    const auto value = number_in<double>(value_);
    if (!value) return {place_, value_};
    const auto format =
        style_ < workbook_.formats.size() ? workbook_.formats[style_] : NumberFormat();
    // From 0 to 1 there is no day. Excel has none before it either, but other programs do.
    if (format.is_date && std::floor(*value) != 0) return {place_, date_text(seconds_of(*value))};
    std::string text = spelt(format.is_time ? in_seconds(*value) : *value);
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
  Place place_, last_taken_;
  std::string type_, value_;
  std::size_t style_ = 0;
  bool has_formula_ = false;
  RichText inline_text_;
  std::string first_without_result_, first_tall_merge_;
};

// A sheet as CSV. It is held whole, since its width is known only at its end.
class Grid {
 public:
  Grid(bool decimal_comma, std::int64_t allowance)
      : decimal_comma_(decimal_comma), allowance_(allowance) {}

  void add(const Cell& cell) {
    const auto [row, column] = cell.place;
    rows_.resize(row);
    Row& own = rows_.back();
    if (own.last == 0) own.first = own.last = column;
    const auto before = std::ssize(own.csv);
    own.csv.append(column - own.last, ',');
    own.last = column;
    cell.is_number ? append_number(own.csv, cell.text, decimal_comma_)
                   : append_text(own.csv, cell.text);
    first_ = std::min(first_, column);
    last_ = std::max(last_, column);
    bytes_ += std::ssize(own.csv) - before;
    if (bytes_ + row * (last_ - first_) > allowance_) refuse_size(allowance_);
  }

  std::int64_t rows() const { return std::ssize(rows_); }

  // Without the empty columns to the left.
  void hand_over(const std::function<void(std::string_view)>& take) const {
    std::string csv;
    for (const Row& row : rows_) {
      if (row.last > 0)
        csv.append(row.first - first_, ',').append(row.csv).append(last_ - row.last, ',');
      csv += '\n';
      if (csv.size() < 1 << 16 && &row != &rows_.back()) continue;
      take(csv);
      csv.clear();
    }
  }

 private:
  struct Row {
    std::string csv;
    std::int64_t first = 0, last = 0;
  };

  bool decimal_comma_;
  std::int64_t allowance_;
  std::vector<Row> rows_;
  std::int64_t first_ = most_columns, last_ = 0, bytes_ = 0;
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
  const CellReader cells(workbook, sheet, [&](const Cell& cell) {
    grid.add(cell);
    return true;
  });
  const Description description{.rows = grid.rows(),
                                .sheet = sheet.name,
                                .other_sheets = others,
                                .warnings = cells.warnings()};
  describe(description);
  grid.hand_over(take);
}

}  // namespace propense::readers
