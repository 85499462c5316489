// The distance, in a kernel's feature space, from a signed mixture of the rows to their convex
// hull.
#pragma once

#include "propense/sdk/context.hpp"
#include "propense/sdk/features.hpp"

namespace propense::km {

// Minimises (v - u)' K (v - u) over the distributions v, by an active set. The estimate compares
// differences of these distances with a threshold, so an inexact one would let rounding move it.
// Each call goes on from the last one's answer.
class Hull {
 public:
  // Borrows the kernel.
  explicit Hull(const arma::mat& kernel);

  double distance(const Context& context, const arma::vec& u);

 private:
  void add(arma::uword row);
  void remove(arma::uword place);
  void solve_in_place(arma::vec& b, bool transposed) const;
  arma::vec solved(arma::vec b) const;
  void settle(const Context& context, const arma::vec& pull);

  const arma::mat& kernel_;
  arma::uvec support_;  // the rows that may have mass
  arma::vec mass_;
  arma::mat factor_;  // its corner is the upper Cholesky factor of the support's kernel
};

}  // namespace propense::km
