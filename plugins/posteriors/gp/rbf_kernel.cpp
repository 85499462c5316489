#include "rbf_kernel.hpp"

#include <cblas.h>

#include <vector>

#include "propense/numerics/kernels.hpp"

namespace propense::gp {
namespace {

using arma::uword;

// sum += a x'.
void add_product(const arma::mat& a, const Features& x, arma::mat& sum) {
  if (x.is_sparse()) {
    for (uword i = 0; i < x.rows(); ++i) {
      x.for_each_entry(i, [&](uword j, double value) {
        cblas_daxpy(a.n_rows, value, a.colptr(j), 1, sum.colptr(i), 1);
      });
    }
    return;
  }
  if (sum.is_empty()) return;
  const bool readable = x.view().column_stride == 1 && x.view().row_stride >= x.view().columns;
  const Features rows = readable ? x : Features::from_samples(x.samples(0, x.rows()));
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, a.n_rows, x.rows(), a.n_cols, 1,
              a.memptr(), a.n_rows, rows.view().values, rows.view().row_stride, 1, sum.memptr(),
              sum.n_rows);
}

}  // namespace

RbfKernel::RbfKernel(const arma::mat& centres, double variance, const arma::vec& length_scales)
    : variance_(variance), shares_length_scale_(length_scales.n_elem == 1), weighted_(centres.t()) {
  precisions_ = 1 / arma::square(length_scales);
  if (shares_length_scale_)
    precisions_ = arma::vec(centres.n_rows, arma::fill::value(precisions_[0]));
  offsets_ = std::log(variance) - arma::square(weighted_) * precisions_ / 2;
  weighted_.each_row() %= precisions_.t();
}

// The exponent is offset(centre) + weighted(centre) . x - |x / length_scale|^2 / 2.
arma::mat RbfKernel::operator()(const Features& x) const {
  if (x.columns() != weighted_.n_cols) throw std::logic_error("a kernel of unlike widths");
  const uword centres = weighted_.n_rows;
  arma::mat k(centres, x.rows(), arma::fill::none);
  for (uword i = 0; i < x.rows(); ++i) {
    double norm = 0;
    x.for_each_entry(i, [&](uword j, double value) { norm += precisions_[j] * value * value; });
    k.col(i) = offsets_ - norm / 2;
  }
  add_product(weighted_, x, k);
  // Rounding must not make a distance negative.
  numerics::kernels::capped_exp_in_place(k.memptr(), k.n_elem, std::log(variance_));
  return k;
}

// dk / dlog variance = k, and dk / dlog length_scale_j = k (x_j - z_j)^2 / length_scale_j^2.
arma::vec RbfKernel::chain(const Features& x, const arma::mat& k, arma::mat derivative) const {
  arma::mat& by_log_k = derivative %= k;
  const double by_log_variance = arma::accu(by_log_k);
  if (shares_length_scale_) {
    // Summed over the features, the second factor is 2 (log variance - log k).
    arma::mat log_k = k;
    numerics::kernels::log_in_place(log_k.memptr(), log_k.n_elem);
    return {by_log_variance,
            2 * (std::log(variance_) * by_log_variance - arma::dot(by_log_k, log_k))};
  }
  const arma::mat samples = x.samples(0, x.rows());
  const arma::vec by_log_lengths =
      precisions_ % (arma::square(samples) * arma::sum(by_log_k, 0).t()) -
      2 * arma::sum(samples % (weighted_.t() * by_log_k), 1) +
      arma::square(weighted_).t() * arma::sum(by_log_k, 1) / precisions_;
  return arma::join_cols(arma::vec{by_log_variance}, by_log_lengths);
}

// The trapezoid rule over f = mean + deviation t. Its error falls as exp(-2 pi d / step), where
// d = pi / deviation is the distance to sigmoid's nearest pole.
arma::vec expected_sigmoid(const arma::vec& mean, const arma::vec& variance) {
  constexpr double reach = 5.6;
  constexpr double widest = 200;  // beyond which sigmoid is a step, and only the ratio matters
  arma::vec expected(mean.n_elem, arma::fill::none);
  std::vector<double> values;
  std::vector<double> densities;
  for (uword i = 0; i < mean.n_elem; ++i) {
    const double deviation = std::sqrt(std::max(0.0, variance[i]));
    if (!std::isfinite(deviation)) throw std::runtime_error("a latent variance is not finite");
    const double shrink = deviation > widest ? widest / deviation : 1;
    const double step = 1.05 / std::max(1.2, shrink * deviation);
    const int side = static_cast<int>(reach / step) + 1;
    values.clear();
    densities.clear();
    for (int node = -side; node <= side; ++node) {
      const double t = node * step;
      values.push_back(shrink * (mean[i] + deviation * t));
      densities.push_back(-t * t / 2);
    }
    numerics::kernels::sigmoid_in_place(values.data(), values.size());
    numerics::kernels::exp_in_place(densities.data(), densities.size());
    double sum = 0;
    double mass = 0;
    for (std::size_t node = 0; node < values.size(); ++node) {
      sum += densities[node] * values[node];
      mass += densities[node];
    }
    expected[i] = sum / mass;
  }
  return expected;
}

}  // namespace propense::gp
