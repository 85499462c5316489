// Each column's range cut into quarters, which is all that TIcE's trees see of the features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "propense/sdk/fit_input.hpp"

namespace propense::tice {

// Cell k of column j has the number 4 j + k. A row lists only the cells that a 0 would not fall in,
// so sparse data stays small.
class Cells {
 public:
  static constexpr std::size_t per_column = 4;

  explicit Cells(const FitInput& data) {
    find_ranges(data);
    for (std::size_t j = 0; j < columns(); ++j) zero_cells_.push_back(cell_of(j, 0));
    for (arma::uword i = 0; i < data.x.rows(); ++i) {
      data.x.for_each_entry(i, [&](arma::uword j, double value) {
        const std::uint32_t cell = cell_of(j, value);
        if (cell != zero_cells_[j]) listed_.push_back(cell);
      });
      starts_.push_back(listed_.size());
    }
  }

  std::size_t columns() const { return lowest_.size(); }
  std::size_t zero_cell(std::size_t column) const { return zero_cells_[column]; }

  // In ascending order.
  std::span<const std::uint32_t> listed(std::size_t row) const {
    return {listed_.data() + starts_[row], listed_.data() + starts_[row + 1]};
  }

  std::size_t cell(std::size_t row, std::size_t column) const {
    const auto cells = listed(row);
    const auto found = std::ranges::lower_bound(cells, per_column * column);
    return found != cells.end() && *found / per_column == column ? *found : zero_cells_[column];
  }

 private:
  void find_ranges(const FitInput& data) {
    lowest_.assign(data.x.columns(), arma::datum::inf);
    highest_.assign(data.x.columns(), -arma::datum::inf);
    const auto widen = [&](std::size_t j, double value) {
      lowest_[j] = std::min(lowest_[j], value);
      highest_[j] = std::max(highest_[j], value);
    };
    const arma::uvec rows = arma::find(data.weight);
    std::vector<std::size_t> stored(columns());
    for (const arma::uword i : rows) {
      data.x.for_each_entry(i, [&](arma::uword j, double value) {
        widen(j, value);
        ++stored[j];
      });
    }
    for (std::size_t j = 0; j < columns(); ++j) {
      if (stored[j] < rows.n_elem) widen(j, 0);
    }
  }

  std::uint32_t cell_of(std::size_t column, double value) const {
    const double range = highest_[column] - lowest_[column];
    // A value on a cut goes up, also when a change of units has rounded it down.
    const double place = range > 0 ? per_column * (value - lowest_[column]) / range + 1e-9 : 0;
    return per_column * column + static_cast<std::size_t>(std::clamp(place, 0.0, per_column - 1.0));
  }

  std::vector<double> lowest_, highest_;
  std::vector<std::uint32_t> zero_cells_;
  std::vector<std::uint32_t> listed_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace propense::tice
