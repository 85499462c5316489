// The prior of the class code: one Gaussian for the negatives and one for the positives, each with
// a diagonal covariance (as in VaDE; Jiang et al. 2017).
#pragma once

#include "perceptron.hpp"

namespace propense::vae_pu {

inline Row sigmoid(const Row& z) { return 1 / (1 + arma::exp(-arma::clamp(z, -30, 30))); }

inline Row softplus(const Row& z) {
  return (z + arma::abs(z)) / 2 + arma::log1p(arma::exp(-arma::clamp(arma::abs(z), 0, 30)));
}

// A diagonal Gaussian for each row, or the derivatives of a loss in its two parts.
struct Gaussians {
  Matrix mean, log_variance;
};

struct Gaussian {
  arma::fvec mean, variance;

  // KL(q | this) for each row.
  Row divergence(const Gaussians& q) const {
    Matrix spread = arma::exp(q.log_variance) + arma::square(q.mean.each_col() - mean);
    spread.each_col() /= variance;
    return (arma::sum(spread - q.log_variance - 1, 0) + arma::accu(arma::log(variance))) / 2;
  }

  // Adds the derivatives of sum weight KL(q | this).
  void add_slopes(const Gaussians& q, const Row& weight, Gaussians& slopes) const {
    const Matrix scale = (1 / variance) * weight;
    slopes.mean += scale % (q.mean.each_col() - mean);
    slopes.log_variance += scale % arma::exp(q.log_variance) / 2;
    slopes.log_variance.each_row() -= weight / 2;
  }
};

struct ClassPrior {
  Gaussian negative, positive;
  float prevalence = 0.5F;

  // Returns sum weight -log(sum_y P(y) exp -KL(q | y)), which is the evidence bound's term for the
  // class code at the best posterior of y, and adds its derivatives.
  float penalise(const Gaussians& q, const Row& weight, Gaussians& slopes) const {
    const Row if_negative = negative.divergence(q) - std::log(1 - prevalence);
    const Row log_odds = if_negative - positive.divergence(q) + std::log(prevalence);
    const Row is_positive = sigmoid(log_odds);
    positive.add_slopes(q, weight % is_positive, slopes);
    negative.add_slopes(q, weight % (1 - is_positive), slopes);
    return arma::dot(weight, if_negative - softplus(log_odds));
  }
};

// By EM, from the labeled and the unlabeled rows as the two parts. The part in which most labeled
// rows end up is the positive one.
inline ClassPrior fit_class_prior(const Matrix& codes, const Row& is_labeled, const Row& weight,
                                  float prevalence) {
  const float least_variance = 1e-3F * arma::mean(arma::var(codes, 1, 1)) + 1e-6F;
  const auto fitted = [&](Row mass) -> Gaussian {
    mass = (mass + 1e-12F) / arma::accu(mass + 1e-12F);
    const arma::fvec mean = codes * mass.t();
    return {mean, arma::square(codes.each_col() - mean) * mass.t() + least_variance};
  };
  // Points are Gaussians of no width, whose own terms cancel between the two divergences.
  const Gaussians points{codes, Matrix(arma::size(codes), arma::fill::value(-30))};
  ClassPrior prior{{}, {}, prevalence};
  Row is_positive = is_labeled;
  for (int round = 0; round < 30; ++round) {
    prior.positive = fitted(weight % is_positive);
    prior.negative = fitted(weight % (1 - is_positive));
    const float odds =
        (arma::dot(weight, is_positive) + 1e-6F) / (arma::dot(weight, 1 - is_positive) + 1e-6F);
    is_positive = sigmoid(prior.negative.divergence(points) - prior.positive.divergence(points) +
                          std::log(odds));
  }
  if (arma::dot(is_labeled, is_positive) < arma::accu(is_labeled) / 2) {
    std::swap(prior.negative, prior.positive);
  }
  return prior;
}

}  // namespace propense::vae_pu
