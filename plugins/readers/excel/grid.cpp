#include "excel/grid.hpp"

#include <algorithm>

#include "kit/cells.hpp"
#include "kit/protocol.hpp"

namespace propense::readers {

void Grid::add(const Cell& cell) {
  const auto [row, column] = cell.place;
  if (row > rows()) end_row();
  rows_.resize(row);
  Row& own = rows_.back();
  if (own.last == 0) own.first = own.last = column;
  const auto before = std::ssize(own.csv);
  own.csv.append(column - own.last, ',');
  own.last = column;
  cell.is_number ? append_number(own.csv, cell.text, decimal_comma_)
                 : append_text(own.csv, cell.text);
  (cell.is_calculated ? calculated_ : typed_).push_back(column);
  first_ = std::min(first_, column);
  last_ = std::max(last_, column);
  bytes_ += std::ssize(own.csv) - before;
  if (bytes_ + row * (last_ - first_) > allowance_) refuse_size(allowance_);
}

void Grid::end_row() {
  const auto was_typed = [&](std::int64_t column) {
    return std::ranges::binary_search(typed_above_, column);
  };
  if (!calculated_.empty() && !typed_.empty()) {
    typed_above_ = typed_;
  } else if (!calculated_.empty() && !typed_above_.empty() &&
             std::ranges::none_of(calculated_, was_typed)) {
    rows_.back() = {};
    if (first_idle_row_ == 0) first_idle_row_ = rows();
  }
  typed_.clear();
  calculated_.clear();
}

void Grid::hand_over(const std::function<void(std::string_view)>& take) const {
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

}  // namespace propense::readers
