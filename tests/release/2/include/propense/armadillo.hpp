// Armadillo matrices for the client API. All of it is inline, so a program's Armadillo settings
// need not be the library's.
#pragma once

#include <armadillo>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "propense/model.hpp"

namespace propense {

namespace detail {

inline propense_matrix view_of(const arma::mat& x) {
  propense_matrix view{};
  view.size = sizeof view;
  view.layout = PROPENSE_DENSE;
  view.rows = view.column_stride = static_cast<std::int64_t>(x.n_rows);
  view.columns = static_cast<std::int64_t>(x.n_cols);
  view.values = x.memptr();
  view.row_stride = 1;
  return view;
}

}  // namespace detail

// Rows are samples. Borrows `x`, which must outlive the table.
inline Table as_table(const arma::mat& x, std::span<const std::string> names = {}) {
  return Table(detail::view_of(x), names);
}

// Takes over a temporary, such as x.rows(0, 9) or x.t().
inline Table as_table(arma::mat&& x, std::span<const std::string> names = {}) {
  const auto kept = std::make_shared<const arma::mat>(std::move(x));
  return Table(detail::view_of(*kept), names, kept);
}

// Rows are samples. Copies the entries, and never makes them dense.
template <class Sparse>
Table as_table(const arma::SpBase<double, Sparse>& x, std::span<const std::string> names = {}) {
  struct Rows {
    std::vector<double> values;
    std::vector<std::int64_t> starts, columns;
  };
  // The compressed columns of the transpose are the compressed rows.
  const arma::sp_mat samples = x.get_ref().t();
  samples.sync();
  const auto kept = std::make_shared<const Rows>(
      Rows{{samples.values, samples.values + samples.n_nonzero},
           {samples.col_ptrs, samples.col_ptrs + samples.n_cols + 1},
           {samples.row_indices, samples.row_indices + samples.n_nonzero}});
  propense_matrix view{};
  view.size = sizeof view;
  view.layout = PROPENSE_SPARSE_ROWS;
  view.rows = static_cast<std::int64_t>(samples.n_cols);
  view.columns = static_cast<std::int64_t>(samples.n_rows);
  view.values = kept->values.data();
  view.row_starts = kept->starts.data();
  view.column_indices = kept->columns.data();
  return Table(view, names, kept);
}

// For Labels and Table::add_numbers, which copy what they are given.
inline std::span<const double> as_span(const arma::vec& values) {
  return {values.memptr(), values.n_elem};
}

// A copy of a column of Scores.
inline arma::vec as_vec(std::span<const double> values) {
  return {values.data(), static_cast<arma::uword>(values.size())};
}

}  // namespace propense
