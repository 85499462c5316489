#include "learners/vae_pu_occ/generator.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::vae_pu;

TEST_CASE("the gradient of VAE-PU's loss matches finite differences") {
  Random random(1);
  Batch batch{Matrix(3, 6), Matrix(3, 8)};
  for (float& value : batch.labeled) value = static_cast<float>(1 + random.normal());
  for (float& value : batch.unlabeled) value = static_cast<float>(random.normal());
  Generator start({3, 5, 2, 2, 0.3F, 0.5F, 2}, random);
  start.fit_prior(batch, random);

  // The same noise in every evaluation.
  const auto loss = [&](Generator& nets) {
    Random noise(2);
    Matrix made_up;
    return nets.add_autoencoder_gradient(batch, {true, 3, 10}, noise, made_up);
  };
  Generator differentiated = start;
  loss(differentiated);

  constexpr float shift = 1e-3F;
  for (const auto net : {&Generator::class_encoder, &Generator::label_encoder, &Generator::decoder,
                         &Generator::label_reader}) {
    for (std::size_t k = 0; k < (start.*net).layers.size(); ++k) {
      for (const auto part : {&Perceptron::Layer::slopes, &Perceptron::Layer::intercepts}) {
        const Matrix& gradient = ((differentiated.*net).layers[k].*part).gradient;
        const auto loss_at = [&](arma::uword j, float by) {
          Generator moved = start;
          ((moved.*net).layers[k].*part).value[j] += by;
          return loss(moved);
        };
        Matrix slopes = gradient;
        for (arma::uword j = 0; j < slopes.n_elem; ++j) {
          slopes[j] = (loss_at(j, shift) - loss_at(j, -shift)) / (2 * shift);
        }
        CAPTURE(k);
        CHECK(arma::norm(slopes - gradient, "fro") < 0.02 * arma::norm(gradient, "fro") + 0.005);
      }
    }
  }
}
