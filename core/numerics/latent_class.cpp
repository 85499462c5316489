#include "propense/numerics/latent_class.hpp"

#include "propense/numerics/probability.hpp"

namespace propense::numerics {
namespace {

// The two ways to be unlabeled.
struct Unlabeled {
  Unlabeled(double y, double e, double odds_factor)
      : negative(std::max(1 - y, probability_margin)),
        missed(odds_factor * y * std::max(1 - e, probability_margin)) {}

  double likelihood() const { return negative + missed; }

  double negative;
  double missed;
};

}  // namespace

Tilt tilt_to_known_prevalence(const FitInput& data, const arma::vec& y, const arma::vec& e) {
  if (!data.prevalence) return {};
  const arma::vec unlabeled = data.weight % (1 - data.target);
  const double total = arma::accu(unlabeled);
  const double share =
      std::clamp(1 - (1 - *data.prevalence) * arma::accu(data.weight) / total, 1e-9, 1 - 1e-9);
  arma::vec z(y.n_elem, arma::fill::none);
  for (arma::uword i = 0; i < z.n_elem; ++i) {
    const Unlabeled ways(y[i], e[i], 1);
    z[i] = std::max(ways.missed / ways.negative, 1e-100);
  }
  kernels::log_in_place(z.memptr(), z.n_elem);
  const double shift = shift_to_mean(z, unlabeled, share);
  return {std::exp(shift), shift * share * total};
}

Expectation e_step(const Context& context, const FitInput& data, const arma::vec& y,
                   const arma::vec& e, double penalty) {
  constexpr arma::uword block = 4096;
  const Tilt tilt = tilt_to_known_prevalence(data, y, e);
  arma::vec posterior(y.n_elem, arma::fill::none);
  arma::vec log_likelihoods((y.n_elem + block - 1) / block);
  context.parallel_blocks(y.n_elem, block, [&](arma::uword begin, arma::uword count) {
    arma::vec likelihood(count, arma::fill::none);
    for (arma::uword i = begin; i < begin + count; ++i) {
      const Unlabeled ways(y[i], e[i], tilt.odds_factor);
      const double s = data.target[i];
      posterior[i] = s + (1 - s) * (ways.missed / ways.likelihood());
      likelihood[i - begin] = s * y[i] * e[i] + (1 - s) * ways.likelihood();
    }
    log_likelihoods[begin / block] = arma::dot(data.weight.subvec(begin, begin + count - 1),
                                               log_probability(std::move(likelihood)));
  });
  return {std::move(posterior), penalty + tilt.loss - arma::accu(log_likelihoods)};
}

}  // namespace propense::numerics
