// A sheet as CSV. It is held whole, since its width is known only at its end.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace propense::readers {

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

struct Cell {
  Place place;
  std::string text;
  bool is_number = false;
  bool is_calculated = false;
};

class Grid {
 public:
  Grid(bool decimal_comma, std::int64_t allowance)
      : decimal_comma_(decimal_comma), allowance_(allowance) {}

  // In order, and with end_row() after the last.
  void add(const Cell& cell);
  void end_row();

  std::int64_t rows() const { return std::ssize(rows_); }
  // Formulas are often filled down beyond the data. Such rows are left empty. 0 if there is none.
  std::int64_t first_idle_row() const { return first_idle_row_; }

  // Without the empty columns to the left.
  void hand_over(const std::function<void(std::string_view)>& take) const;

 private:
  struct Row {
    std::string csv;
    std::int64_t first = 0, last = 0;
  };

  bool decimal_comma_;
  std::int64_t allowance_;
  std::vector<Row> rows_;
  std::int64_t first_ = INT32_MAX, last_ = 0, bytes_ = 0;
  // The columns of this row's cells, and the typed ones of the last row that had both kinds.
  std::vector<std::int64_t> typed_, calculated_, typed_above_;
  std::int64_t first_idle_row_ = 0;
};

}  // namespace propense::readers
