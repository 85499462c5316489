#include <algorithm>
#include <cmath>

#include "inference/bias_test.hpp"
#include "propense/errors.hpp"
#include "statistics/intervals.hpp"
#include "statistics/rank.hpp"

namespace propense::inference {
namespace {

double log_likelihood(const fitting::Evidence& evidence, const fitting::Prediction& scores) {
  if (scores.propensity.empty()) throw InputError("its method has no propensity");
  double sum = 0;
  for (std::size_t row = 0; row < evidence.labels.size(); ++row) {
    const double h = std::clamp(scores.p_positive[row] * scores.propensity[row], 1e-9, 1 - 1e-9);
    const double weight = evidence.weights.empty() ? 1 : evidence.weights[row];
    sum += weight * std::log(evidence.labels[row] == 1 ? h : 1 - h);
  }
  return sum;
}

}  // namespace

BiasTest likelihood_ratio_test(const Sample& sample, const fitting::Prediction& constant,
                               const fitting::Prediction& free) {
  const auto& named = sample.evidence.propensity_columns;
  const double gain =
      log_likelihood(sample.evidence, free) - log_likelihood(sample.evidence, constant);
  // The statistic is divided by the design effect (Rao and Scott 1981).
  const double statistic = std::max(0.0, 2 * gain) / sample.design_effect;
  const int slopes =
      statistics::rank_of(sample.x, named.empty() ? runtime::all_rows(sample.x.columns) : named);
  if (slopes == 0) throw InputError("none of the propensity's columns varies");
  return {"likelihood_ratio", statistic, slopes, statistics::chi_square_tail(statistic, slopes)};
}

}  // namespace propense::inference
