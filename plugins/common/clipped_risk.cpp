#include "common/clipped_risk.hpp"

#include "propense/numerics/probability.hpp"

namespace propense::common {

double fit_clipped_risk(Child<LabelPosterior>& model, const Features& x,
                        const arma::vec& positive_weight, const arma::vec& negative_weight) {
  const auto negative_risk_at = [&](double multiplier, bool warm_start) {
    const arma::vec weight = positive_weight + multiplier * negative_weight;
    arma::vec target = positive_weight / weight;
    target.replace(arma::datum::nan, 0);  // rows of weight zero
    model.fit({.x = x, .target = target, .weight = weight, .warm_start = warm_start});
    return -arma::dot(negative_weight, numerics::log_probability(1 - model.predict(x)));
  };
  if (negative_risk_at(1, false) >= 0 || !model.result(corrective_steps).is_empty()) return 1;
  double low = 0;
  double high = 1;
  double multiplier = 1;
  for (int halving = 0; halving < 16; ++halving) {
    multiplier = (low + high) / 2;
    // The unclipped fit may have run far away, so the first of these starts afresh.
    (negative_risk_at(multiplier, halving > 0) >= 0 ? low : high) = multiplier;
  }
  return multiplier;
}

}  // namespace propense::common
