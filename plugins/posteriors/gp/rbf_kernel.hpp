#pragma once

#include "propense/sdk/features.hpp"

namespace propense::gp {

// k(x, z) = variance exp(-|(x - z) / length_scale|^2 / 2), between any rows and fixed centres.
class RbfKernel {
 public:
  RbfKernel() = default;
  // One centre in each column; one length scale, or one for each feature.
  RbfKernel(const arma::mat& centres, double variance, const arma::vec& length_scales);

  double variance() const { return variance_; }

  // A row for each centre and a column for each row of x. On one thread.
  arma::mat operator()(const Features& x) const;

  // Given k = (*this)(x) and the derivative of some function in k, returns its derivatives in
  // log variance and then in each log length scale.
  arma::vec chain(const Features& x, const arma::mat& k, arma::mat derivative) const;

 private:
  double variance_ = 1;
  bool shares_length_scale_ = true;
  arma::vec precisions_;  // 1 / length_scale^2, for each feature
  arma::mat weighted_;    // a row for each centre: its features times their precisions
  arma::vec offsets_;     // log variance - |centre / length_scale|^2 / 2
};

// The mean of sigmoid(f) for each normal f, to about 1e-7.
arma::vec expected_sigmoid(const arma::vec& mean, const arma::vec& variance);

}  // namespace propense::gp
