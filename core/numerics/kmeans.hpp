// Here a matrix holds one sample in each column.
#pragma once

#include <armadillo>

#include "propense/sdk/context.hpp"

namespace propense::numerics {

// Entry (i, j) is |a_i - b_j|^2.
arma::mat squared_distances(const arma::mat& a, const arma::mat& b);

// For each sample, the position of the nearest centre.
arma::uvec nearest_centres(const Context& context, const arma::mat& samples,
                           const arma::mat& centres);

// Lloyd's algorithm from k-means++ seeds (Arthur and Vassilvitskii 2007). Returns the centres:
// fewer than `count` if there are fewer distinct samples.
arma::mat kmeans(const Context& context, const arma::mat& samples, arma::uword count,
                 Random& random, int max_rounds = 100);

}  // namespace propense::numerics
