#include "posteriors/mlp/network.hpp"

#include "propense/numerics/probability.hpp"
#include "support/catch.hpp"
#include "support/samples.hpp"

using namespace propense;

TEST_CASE("the network's gradient matches finite differences") {
  const int hidden_layers = GENERATE(0, 1, 3);
  const bool is_sparse = GENERATE(false, true);
  CAPTURE(hidden_layers, is_sparse);
  auto data = testing::simulate(
      37, 4, [](auto x) { return testing::sigmoid(x[0] * x[1]); },
      [](auto x) { return testing::sigmoid(x[2]); });
  for (std::size_t k = 0; k < data.x.values.size(); k += 3) data.x.values[k] = 0;
  const auto rows = is_sparse ? testing::sparse_copy(data.x) : data.x;
  const Features x(rows.view());
  const arma::vec target(data.true_y);
  const arma::vec weight(data.true_e);

  const mlp::Network network(4, 5, hidden_layers);
  Random random(1);
  arma::vec theta(network.size());
  for (double& value : theta) value = 0.7 * random.normal();
  const auto loss_at = [&](arma::uword j, double shift) {
    arma::vec moved = theta;
    moved[j] += shift;
    const arma::vec z = network.log_odds(moved, x);
    double loss = 0;
    for (arma::uword i = 0; i < z.n_elem; ++i) {
      loss += weight[i] * (std::log1p(std::exp(z[i])) - target[i] * z[i]);
    }
    return loss;
  };
  const arma::vec gradient = network.gradient(theta, x, [&](arma::vec& z) {
    CHECK(numerics::log_loss_and_slopes(z, target, weight) == Approx(loss_at(0, 0)).epsilon(1e-12));
  });
  for (arma::uword j = 0; j < theta.n_elem; ++j) {
    const double slope = (loss_at(j, 1e-5) - loss_at(j, -1e-5)) / 2e-5;
    CHECK(gradient[j] == Approx(slope).epsilon(0).margin(1e-7));
  }
}

TEST_CASE("Adam's first two steps are those of its formula") {
  mlp::Adam adam;
  arma::vec theta{1.0};
  adam.step(theta, arma::vec{4.0}, 0.1);
  CHECK(theta[0] == Approx(0.9));
  adam.step(theta, arma::vec{-2.0}, 0.1);
  const double mean = (0.9 * 4 - 2) / 1.9;
  const double mean_square = (0.999 * 16 + 4) / 1.999;
  CHECK(theta[0] == Approx(0.9 - 0.1 * mean / std::sqrt(mean_square)));
}
