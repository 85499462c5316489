#include "network.hpp"

#include "propense/errors.hpp"
#include "propense/numerics/kernels.hpp"

namespace propense::mlp {

using arma::uword;

Network::Network(uword columns, uword units, uword hidden_layers) {
  for (uword k = 0; k <= hidden_layers; ++k) {
    layers_.push_back({k == 0 ? columns : units, k == hidden_layers ? 1 : units, size_});
    size_ = layers_.back().unit(layers_.back().outputs);
  }
}

arma::vec Network::is_slope() const {
  arma::vec flags(size_, arma::fill::ones);
  for (const Layer& layer : layers_) {
    for (uword k = 0; k < layer.outputs; ++k) flags[layer.unit(k) + layer.inputs] = 0;
  }
  return flags;
}

arma::vec Network::initial(Random random, const arma::uvec& column_order) const {
  arma::vec theta(size_, arma::fill::zeros);
  for (const Layer& layer : layers_) {
    // Random slopes on many columns are noise that training stops too early to undo.
    const double damping = &layer == &layers_.front() ? std::min(1.0, 100.0 / layer.inputs) : 1;
    const double deviation =
        &layer == &layers_.back() ? 0 : damping * std::sqrt(2.0 / (layer.inputs + layer.outputs));
    for (uword k = 0; k < layer.outputs; ++k) {
      for (uword j = 0; j < layer.inputs; ++j) {
        const uword input = &layer == &layers_.front() ? column_order[j] : j;
        theta[layer.unit(k) + input] = deviation * random.normal();
      }
    }
  }
  return theta;
}

arma::vec Network::forward(const arma::vec& theta, const Features& x,
                           std::vector<Features>& inputs) const {
  if (theta.n_elem != size_ || x.columns() != layers_.front().inputs) {
    throw InputError("the network does not match the columns");
  }
  const bool kernels_can_read = x.is_sparse() || x.view().column_stride == 1;
  inputs = {kernels_can_read ? x : Features::from_samples(x.samples(0, x.rows()))};
  arma::mat z;
  for (const Layer& layer : layers_) {
    z.set_size(x.rows(), layer.outputs);
    for (uword k = 0; k < layer.outputs; ++k) {
      const double* unit = theta.memptr() + layer.unit(k);
      numerics::kernels::multiply(inputs.back().view(), unit, unit[layer.inputs], z.colptr(k));
    }
    if (&layer == &layers_.back()) break;
    z *= 2;  // tanh z = 2 sigmoid(2 z) - 1
    numerics::kernels::sigmoid_in_place(z.memptr(), z.n_elem);
    inputs.push_back(Features::from_samples(2 * z.t() - 1));
  }
  return z;
}

arma::vec Network::log_odds(const arma::vec& theta, const Features& x) const {
  std::vector<Features> inputs;
  return forward(theta, x, inputs);
}

arma::vec Network::gradient(const arma::vec& theta, const Features& x,
                            const Differentiate& differentiate) const {
  std::vector<Features> inputs;
  arma::vec z = forward(theta, x, inputs);
  differentiate(z);
  arma::vec gradient(size_, arma::fill::zeros);
  arma::mat delta = z;  // the loss's derivative in each row's input to each unit
  for (uword depth = layers_.size(); depth-- > 0;) {
    const Layer& layer = layers_[depth];
    for (uword k = 0; k < layer.outputs; ++k) {
      double* unit = gradient.memptr() + layer.unit(k);
      numerics::kernels::add_transposed_product(inputs[depth].view(), delta.colptr(k), unit,
                                                nullptr);
      unit[layer.inputs] = arma::accu(delta.col(k));
    }
    if (depth == 0) break;
    const arma::mat units(theta.memptr() + layer.start, layer.inputs + 1, layer.outputs);
    const arma::mat activity(inputs[depth].view().values, layer.inputs, x.rows());
    delta = (delta * units.head_rows(layer.inputs).t()) % (1 - arma::square(activity)).t();
  }
  return gradient;
}

void Adam::step(arma::vec& theta, const arma::vec& gradient, double rate) {
  constexpr double beta1 = 0.9;
  constexpr double beta2 = 0.999;
  if (steps_++ == 0) mean_ = mean_square_ = arma::zeros(theta.n_elem);
  const double size = rate / (1 - std::pow(beta1, steps_));
  const double unbiasing = 1 / (1 - std::pow(beta2, steps_));
  // In one pass: on many columns, this is most of a step's work.
  for (uword j = 0; j < theta.n_elem; ++j) {
    mean_[j] = beta1 * mean_[j] + (1 - beta1) * gradient[j];
    mean_square_[j] = beta2 * mean_square_[j] + (1 - beta2) * gradient[j] * gradient[j];
    theta[j] -= size * mean_[j] / (std::sqrt(unbiasing * mean_square_[j]) + 1e-8);
  }
}

}  // namespace propense::mlp
