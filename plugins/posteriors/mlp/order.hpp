// An order of the rows and of the columns that follows from their values. Batches and first slopes
// are drawn in it, so reordering a table changes no network.
#pragma once

#include <algorithm>
#include <tuple>

#include "propense/sdk/context.hpp"

namespace propense::mlp {

struct Order {
  arma::uvec rank_of_row;
  arma::uvec columns;

  arma::uvec sorted(const arma::uvec& rows) const {
    return rows(arma::sort_index(arma::uvec(rank_of_row(rows))));
  }
};

inline Order order_by_values(const Context& context, const FitInput& data) {
  // With a fold for each row, the folds are the host's order of dealing.
  const arma::uvec place = context.folds(data, data.x.rows());
  arma::uvec rows = arma::regspace<arma::uvec>(0, data.x.rows() - 1);
  std::ranges::stable_sort(rows, {}, [&](arma::uword i) {
    return std::tuple(place[i], data.target[i], data.weight[i]);
  });

  // Columns go by their projection on one random direction.
  arma::vec projection(data.x.columns(), arma::fill::zeros);
  Random random = context.random("order");
  for (const arma::uword i : rows) {
    if (data.weight[i] == 0) continue;
    const double factor = random.uniform(-1, 1);
    data.x.for_each_entry(i, [&](arma::uword j, double value) { projection[j] += factor * value; });
  }
  return {arma::sort_index(rows), arma::stable_sort_index(projection)};
}

}  // namespace propense::mlp
