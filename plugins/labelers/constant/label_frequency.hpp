// Lets a biased generator be told its label frequency c, the mean of e over the positives, so that
// a comparison of biases is not also one of the number of labels.
#pragma once

#include <optional>
#include <string>

#include "propense/plugin.hpp"

namespace propense::labelers {

inline void declare_label_frequency(Declaration& about, std::optional<double>& c) {
  about.number("c", c, "The label frequency; auto leaves it to the formula.").above(0).at_most(1);
}

inline arma::uvec positives_of(const FitInput& data) {
  arma::uvec positives = arma::find(data.target);
  if (positives.is_empty()) throw InputError("there is no positive row to label");
  return positives;
}

// min(1, a e), with the factor a at which its mean over the positives is c.
inline arma::vec scaled_to(std::optional<double> c, const arma::vec& e, const FitInput& data,
                           const Context& context) {
  if (!c) return e;
  const arma::vec rising = arma::sort(e(positives_of(data)));
  const arma::vec sums = arma::cumsum(rising);
  const double wanted = *c * static_cast<double>(rising.n_elem);
  // The greatest are held at 1, one by one, until the others can make up the rest.
  for (arma::uword free = rising.n_elem; free > 0 && sums[free - 1] > 0; --free) {
    const arma::uword capped = rising.n_elem - free;
    const double factor = (wanted - static_cast<double>(capped)) / sums[free - 1];
    if (factor * rising[free - 1] > 1 + 1e-9) continue;
    if (capped > 0) {
      context.warn("to reach the label frequency c, " + std::to_string(capped) + " of the " +
                   std::to_string(rising.n_elem) +
                   " positives are labeled for certain, which flattens the bias");
    }
    return arma::clamp(factor * e, 0, 1);
  }
  throw InputError(
      "the label frequency c is out of reach: " + std::to_string(arma::accu(rising == 0)) +
      " of the " + std::to_string(rising.n_elem) + " positives have no chance of a label");
}

}  // namespace propense::labelers
