// One pass down the columns of a table, dense or sparse.
#pragma once

#include "propense/sdk/features.hpp"

namespace propense::common {

// For each column, the sum of term(value) over its stored entries.
template <class Term>
arma::vec column_sums(const Features& x, const Term& term) {
  arma::vec sums(x.columns(), arma::fill::zeros);
  for (arma::uword i = 0; i < x.rows(); ++i)
    x.for_each_entry(i, [&](arma::uword j, double value) { sums[j] += term(value); });
  return sums;
}

inline arma::vec column_means(const Features& x) {
  return column_sums(x, std::identity()) / x.rows();
}

// In how many rows each is not 0.
inline arma::vec filled_rows(const Features& x) {
  return column_sums(x, [](double value) { return value != 0 ? 1 : 0; });
}

// Up to `most` columns, ascending: those that are `filled` in the most rows, and in at least one.
inline arma::uvec fullest_columns(const arma::vec& filled, arma::uword most) {
  arma::uvec used = arma::find(filled);
  if (used.n_elem <= most) return used;
  const arma::uvec fullest = used(arma::stable_sort_index(filled(used), "descend"));
  return arma::sort(fullest.head(most));
}

}  // namespace propense::common
