// A fully connected network with tanh units and one linear output, and Adam to train it.
#pragma once

#include <functional>
#include <vector>

#include "propense/random.hpp"
#include "propense/sdk/features.hpp"

namespace propense::mlp {

// The shape alone. Parameters are one column: layer after layer, and within a layer each unit's
// slopes followed by its intercept. A row's output is the same alone as in a batch.
class Network {
 public:
  Network(arma::uword columns, arma::uword units, arma::uword hidden_layers);

  arma::uword size() const { return size_; }
  // 1 for each slope and 0 for each intercept.
  arma::vec is_slope() const;
  // Normal slopes of variance 2 / (inputs + outputs) (Glorot and Bengio 2010). Intercepts and the
  // output's slopes are 0, so training starts from a constant. The columns get their slopes in the
  // order given.
  arma::vec initial(Random random, const arma::uvec& column_order) const;

  arma::vec log_odds(const arma::vec& theta, const Features& x) const;

  // Replaces the log odds by a loss's derivatives in them.
  using Differentiate = std::function<void(arma::vec& z)>;
  arma::vec gradient(const arma::vec& theta, const Features& x,
                     const Differentiate& differentiate) const;

 private:
  struct Layer {
    arma::uword inputs;
    arma::uword outputs;
    arma::uword start;

    arma::uword unit(arma::uword k) const { return start + k * (inputs + 1); }
  };

  // Returns the log odds, and leaves each layer's input in `inputs`.
  arma::vec forward(const arma::vec& theta, const Features& x, std::vector<Features>& inputs) const;

  std::vector<Layer> layers_;
  arma::uword size_ = 0;
};

// Kingma and Ba (2015), algorithm 1, with its default decay rates.
class Adam {
 public:
  void step(arma::vec& theta, const arma::vec& gradient, double rate);
  std::int64_t steps() const { return steps_; }

 private:
  arma::vec mean_, mean_square_;
  std::int64_t steps_ = 0;
};

}  // namespace propense::mlp
