// Feature columns as the terms of a small linear model with a normal prior.
#pragma once

#include "propense/sdk/archive.hpp"
#include "rebuilt_rows.hpp"

namespace propense::stack {

// Rows are handled so many at a time.
inline constexpr arma::uword stack_block_rows = 2048;

struct ColumnMoments {
  explicit ColumnMoments(const Features& x);

  // The factor that brings the variances of the given columns (default: all) to a sum of 1.
  double unit_scale(const arma::uvec& columns = {}) const;

  arma::vec mean;
  arma::vec variance;
};

// Chosen columns, centred and scaled to a total variance of 1: coefficients with a prior standard
// deviation of t then move a logit by about t from row to row, however many columns there are.
//
// The fit is cubic in the number of terms, so more columns than `most` are added together with
// random signs (feature hashing), which keeps that prior nearly as it is.
class LinearTerms {
 public:
  static constexpr arma::uword most = 192;

  LinearTerms() = default;
  LinearTerms(const ColumnMoments& moments, const arma::uvec& columns);

  arma::uword count() const { return centre_.n_elem; }

  // A row of ones, then one row a term; one column a sample.
  arma::mat operator()(const Features& x) const;

  // The terms before they are centred, which keeps them sparse.
  RebuiltRows uncentred(const Features& x) const { return {x, factors_, terms_, count()}; }
  const arma::vec& centre() const { return centre_; }

  // The same linear function on the features themselves, so that the terms need not be formed: from
  // an intercept and the terms' slopes to the features' slopes and an intercept.
  arma::vec on_features(const arma::vec& coefficients) const;
  // Carries a gradient the other way.
  arma::vec on_terms(const arma::vec& gradient) const;

  void state(Archive& archive, const std::string& name);

 private:
  arma::vec factors_;  // one a feature; 0 for those that are not chosen
  arma::uvec terms_;   // one a feature: where it is added
  arma::vec centre_;   // one a term
};

}  // namespace propense::stack
