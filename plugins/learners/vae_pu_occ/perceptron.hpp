// A fully connected network with leaky rectifiers and linear outputs, which hands back the gradient
// in its inputs, so that several can be chained. Matrices hold a row of the data in each column.
#pragma once

#include <armadillo>
#include <vector>

#include "propense/random.hpp"

namespace propense::vae_pu {

// Single precision is twice as fast, and it rounds away the last digits of the input, which
// adversarial training would otherwise amplify.
using Matrix = arma::fmat;
using Row = arma::frowvec;

// Adam (Kingma and Ba 2015) on one array.
struct Trained {
  Matrix value, gradient, mean, mean_square;
  int steps = 0;

  explicit Trained(const Matrix& start)
      : value(start),
        gradient(arma::size(start), arma::fill::zeros),
        mean(gradient),
        mean_square(gradient) {}

  void step(double rate) {
    ++steps;
    mean = 0.9F * mean + 0.1F * gradient;
    mean_square = 0.999F * mean_square + 0.001F * arma::square(gradient);
    const auto size = static_cast<float>(rate * std::sqrt(1 - std::pow(0.999, steps)) /
                                         (1 - std::pow(0.9, steps)));
    value -= size * mean / (arma::sqrt(mean_square) + 1e-8F);
    gradient.zeros();
  }
};

class Perceptron {
 public:
  // The input of each layer, and then the output.
  using Trace = std::vector<Matrix>;

  // `sizes` runs from the inputs to the outputs. Slopes start as in Glorot and Bengio (2010).
  Perceptron(const std::vector<arma::uword>& sizes, Random& random) {
    for (std::size_t k = 1; k < sizes.size(); ++k) {
      const double limit = std::sqrt(6.0 / (sizes[k - 1] + sizes[k]));
      Matrix slopes(sizes[k], sizes[k - 1]);
      for (float& slope : slopes) slope = static_cast<float>(random.uniform(-limit, limit));
      layers.push_back({Trained(slopes), Trained(Matrix(sizes[k], 1, arma::fill::zeros))});
    }
  }

  Trace forward(Matrix x) const {
    Trace trace;
    trace.reserve(layers.size() + 1);
    trace.push_back(std::move(x));
    for (const Layer& layer : layers) {
      Matrix z = layer.slopes.value * trace.back();
      z.each_col() += layer.intercepts.value;
      if (&layer != &layers.back()) z.transform([](float v) { return std::max(v, leak * v); });
      trace.push_back(std::move(z));
    }
    return trace;
  }

  Matrix operator()(Matrix x) const { return std::move(forward(std::move(x)).back()); }

  // From a loss's derivative in the outputs to that in the inputs.
  Matrix pull_back(const Trace& trace, Matrix delta) const {
    for (std::size_t k = layers.size(); k-- > 0;) delta = through(k, trace, delta);
    return delta;
  }

  // The same, and adds to the gradient of the parameters.
  Matrix learn(const Trace& trace, Matrix delta) {
    for (std::size_t k = layers.size(); k-- > 0;) {
      layers[k].slopes.gradient += delta * trace[k].t();
      layers[k].intercepts.gradient += arma::sum(delta, 1);
      delta = through(k, trace, delta);
    }
    return delta;
  }

  void step(double rate) {
    for (Layer& layer : layers) {
      layer.slopes.step(rate);
      layer.intercepts.step(rate);
    }
  }

  struct Layer {
    Trained slopes, intercepts;
  };
  std::vector<Layer> layers;

 private:
  static constexpr float leak = 0.2F;

  Matrix through(std::size_t k, const Trace& trace, const Matrix& delta) const {
    Matrix before = layers[k].slopes.value.t() * delta;
    if (k == 0) return before;
    const float* activity = trace[k].memptr();
    for (float& value : before) value *= *activity++ > 0 ? 1 : leak;
    return before;
  }
};

}  // namespace propense::vae_pu
