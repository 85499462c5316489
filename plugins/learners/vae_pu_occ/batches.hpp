// Random batches of labeled and of unlabeled rows, on a scale that suits a network.
#pragma once

#include "generator.hpp"
#include "propense/sdk/fit_input.hpp"

namespace propense::vae_pu {

class Batches {
 public:
  explicit Batches(const FitInput& data)
      : x_(data.x),
        labeled_(arma::cumsum(data.weight % data.target)),
        unlabeled_(arma::cumsum(data.weight % (1 - data.target))) {
    arma::vec mean(x_.columns(), arma::fill::zeros);
    double square = 0;
    const arma::vec share = data.weight / arma::accu(data.weight);
    for (arma::uword i = 0; i < x_.rows(); ++i) {
      x_.for_each_entry(i, [&](arma::uword j, double value) {
        mean[j] += share[i] * value;
        square += share[i] * value * value;
      });
    }
    centre_ = mean;
    const double variance = (square - arma::dot(mean, mean)) / x_.columns();
    scale_ = variance > 1e-12 * square ? 1 / std::sqrt(variance) : 1;
  }

  // Rows are drawn with replacement, in proportion to their weight.
  Batch draw(arma::uword labeled, arma::uword unlabeled, Random& random) const {
    return {rows(drawn(labeled_, labeled, random)), rows(drawn(unlabeled_, unlabeled, random))};
  }

  // Centred, and with one scale for all columns, at which their variances average 1. Far outliers
  // are drawn in, since the loss is a square.
  Matrix rows(const arma::uvec& chosen) const {
    arma::mat block = x_.select_rows(chosen).samples(0, chosen.n_elem);
    block.each_col() -= centre_;
    return arma::conv_to<Matrix>::from(arma::clamp(scale_ * block, -30, 30));
  }

 private:
  static arma::uvec drawn(const arma::vec& running_weight, arma::uword count, Random& random) {
    arma::uvec chosen(count);
    for (arma::uword& row : chosen) {
      const double position = (1 - random.uniform()) * running_weight.back();
      row = std::ranges::lower_bound(running_weight, position) - running_weight.begin();
    }
    return chosen;
  }

  Features x_;
  arma::vec labeled_, unlabeled_;  // running sums of the weights
  arma::vec centre_;
  double scale_ = 1;
};

}  // namespace propense::vae_pu
