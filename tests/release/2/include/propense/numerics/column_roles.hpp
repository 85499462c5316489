#pragma once

#include "propense/sdk/features.hpp"

namespace propense::numerics {

// A role that names no columns has them all.
inline arma::uvec columns_or_all(const Features& x, const arma::uvec& role) {
  return role.is_empty() ? arma::regspace<arma::uvec>(0, x.columns() - 1) : role;
}

}  // namespace propense::numerics
