#pragma once

#include "propense/sdk/features.hpp"

namespace propense::gp {

// How the kernel falls with r = |(x - z) / length_scale| (Rasmussen and Williams, section 4.2).
enum class Shape : std::uint8_t {
  rbf,       // exp(-r^2 / 2)
  matern32,  // (1 + sqrt(3) r) exp(-sqrt(3) r)
  matern12,  // exp(-r)
};

struct KernelParameters {
  Shape shape = Shape::rbf;
  double variance = 1;
  arma::vec length_scales;  // one, or one for each feature
};

// k(x, z) = variance shape(r), between any rows and fixed centres.
class Kernel {
 public:
  Kernel() = default;
  // One centre in each column.
  Kernel(const arma::mat& centres, const KernelParameters& parameters);

  double variance() const { return variance_; }

  // A row for each centre and a column for each row of x. On one thread.
  arma::mat operator()(const Features& x) const;

  // Given k = (*this)(x) and the derivative of some function in k, returns its derivatives in
  // log variance and then in each log length scale.
  arma::vec chain(const Features& x, const arma::mat& k, arma::mat derivative) const;

 private:
  // log variance - r^2 / 2, shaped as the kernel is.
  arma::mat exponents(const Features& x) const;
  arma::mat distances(const Features& x) const;

  Shape shape_ = Shape::rbf;
  double variance_ = 1;
  bool shares_length_scale_ = true;
  arma::vec precisions_;  // 1 / length_scale^2, for each feature
  arma::mat weighted_;    // a row for each centre: its features times their precisions
  arma::vec offsets_;     // log variance - |centre / length_scale|^2 / 2
};

// The mean of sigmoid(f) for each normal f, to about 1e-7.
arma::vec expected_sigmoid(const arma::vec& mean, const arma::vec& variance);

}  // namespace propense::gp
