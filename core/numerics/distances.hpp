#pragma once

#include "numerics/linear.hpp"

namespace propense::numerics {

// Entry (i, k) is |row i - column k of `centres`|^2. Sparse rows stay sparse, and a row's distances
// are the same to the last bit alone as in a batch.
inline arma::mat squared_distances_to(const Context& context, const Features& x,
                                      const arma::mat& centres) {
  arma::vec norms(x.rows(), arma::fill::zeros);
  for (arma::uword i = 0; i < x.rows(); ++i) {
    x.for_each_entry(i, [&](arma::uword /*column*/, double value) { norms[i] += value * value; });
  }
  arma::mat distances(x.rows(), centres.n_cols, arma::fill::none);
  for (arma::uword k = 0; k < centres.n_cols; ++k) {
    const arma::vec centre = centres.col(k);
    const arma::vec line = arma::join_cols(-2 * centre, arma::vec{arma::dot(centre, centre)});
    distances.col(k) = norms + linear_scores(context, x, line);
  }
  distances.clamp(0, arma::datum::inf);
  return distances;
}

}  // namespace propense::numerics
