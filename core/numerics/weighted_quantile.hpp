#pragma once

#include <utility>
#include <vector>

#include "numerics/probability.hpp"
#include "propense/errors.hpp"

namespace propense::numerics {

// With whole weights, the `quantile` of the values repeated so often: the mean of the sorted values
// over a window of one unit of weight.
inline double weighted_quantile(const arma::vec& values, const arma::vec& weight, double level) {
  const arma::uvec counted = arma::find(weight);
  if (counted.is_empty()) throw InputError("a quantile needs at least one row that has weight");
  const arma::vec own = weight.elem(counted);
  if (arma::all(own == 1)) return quantile(values.elem(counted), level);

  std::vector<std::pair<double, double>> sorted;
  for (const arma::uword i : counted) sorted.emplace_back(values[i], weight[i]);
  std::ranges::sort(sorted);
  const double unit = std::min(1.0, arma::mean(own));
  const double from = level * (arma::accu(own) - unit);
  double passed = 0;
  double result = sorted.front().first;
  for (std::size_t k = 1; k < sorted.size(); ++k) {
    passed += sorted[k - 1].second;
    const double share_beyond = std::clamp((from + unit - passed) / unit, 0.0, 1.0);
    result += share_beyond * (sorted[k].first - sorted[k - 1].first);
  }
  return result;
}

}  // namespace propense::numerics
