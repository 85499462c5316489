// A Gaussian process as a linear model: a row's terms are its kernel with a few landmark rows
// (Nystrom's method). With x less the table's mean, in units of the table's total deviation,
//   k(a, b) = 1 / (1 + 4 |a - b|^2) + 3 a.b / sqrt((1 + |a|^2) (1 + |b|^2)).
// The first part learns what is local. The second is nearly linear, but an outlier cannot rule it.
#pragma once

#include "columns.hpp"
#include "propense/sdk/archive.hpp"

namespace propense {

class Landmarks {
 public:
  // Takes the first of `rows` as landmarks. Returns the terms of them all, whose coefficients have
  // independent priors.
  arma::mat place(const Context& context, const Features& rows, const Columns& columns);
  void set_coefficients(const arma::vec& of_terms);

  arma::vec score(const Context& context, const Features& x) const;
  void state(Archive& archive);

 private:
  arma::mat kernel(const Context& context, const Features& x) const;

  arma::uvec columns_;  // empty if there are no landmarks
  arma::mat centres_;   // the table's mean, and then each landmark
  double variance_ = 1;
  arma::vec coefficients_;  // of each landmark's kernel
  arma::mat root_;          // Cholesky's, of the kernel among them
};

}  // namespace propense
