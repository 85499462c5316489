// One-class models. Each learns from typical rows alone, and scores a row the higher the more it is
// like them. Matrices hold a row of the data in each column.
#pragma once

#include <armadillo>
#include <functional>

#include "propense/random.hpp"

namespace propense::vae_pu {

using Typicality = std::function<arma::vec(const arma::fmat& rows)>;

// Liu, Ting and Zhou (2008): the mean number of random cuts that it takes to isolate the row.
Typicality isolation_forest(const arma::fmat& typical, Random random);

// ECOD (Li et al. 2022): the sum over the columns of the log share of typical rows that lie further
// out, on whichever side has fewer.
Typicality ecod(const arma::fmat& typical);

}  // namespace propense::vae_pu
