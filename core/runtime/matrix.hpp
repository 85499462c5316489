#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "propense/abi.h"

namespace propense::runtime {

// Owns what a propense_matrix borrows: dense in row order, or compressed sparse rows.
struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;
  std::vector<std::int64_t> row_starts;  // empty when dense
  std::vector<std::int64_t> column_indices;

  // All zeros. Refuses a size that the machine cannot hold.
  static Matrix dense(std::int64_t rows, std::int64_t columns);

  bool is_sparse() const { return !row_starts.empty(); }
  propense_matrix view() const;
};

// Calls visit(column, value) for each stored entry of one row, in column order.
template <class Visit>
void for_each_entry(const propense_matrix& x, std::int64_t row, const Visit& visit) {
  if (x.layout == PROPENSE_SPARSE_ROWS) {
    for (auto k = x.row_starts[row]; k < x.row_starts[row + 1]; ++k) {
      visit(x.column_indices[k], x.values[k]);
    }
    return;
  }
  for (std::int64_t j = 0; j < x.columns; ++j) {
    visit(j, x.values[row * x.row_stride + j * x.column_stride]);
  }
}

Matrix dense_copy(const propense_matrix& x);

// Keeps the layout.
Matrix select_rows(const propense_matrix& x, std::span<const std::int64_t> rows);

template <class T>
std::vector<T> select_rows(const std::vector<T>& values, std::span<const std::int64_t> rows) {
  std::vector<T> selected;
  selected.reserve(rows.size());
  for (const auto row : rows) selected.push_back(values[row]);
  return selected;
}

// 0, 1, ..., count - 1.
std::vector<std::int64_t> all_rows(std::int64_t count);

}  // namespace propense::runtime
