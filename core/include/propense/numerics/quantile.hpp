#pragma once

#include <algorithm>
#include <armadillo>
#include <utility>
#include <vector>

#include "propense/errors.hpp"

namespace propense::numerics {

// With linear interpolation between order statistics, as NumPy's default.
inline double quantile(arma::vec values, double level) {
  if (values.is_empty()) throw std::logic_error("the quantile of no values");
  const double position = level * static_cast<double>(values.n_elem - 1);
  double* below = values.begin() + static_cast<arma::uword>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return *below + (position - std::floor(position)) * (above - *below);
}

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
  return std::min(result, sorted.back().first);  // which rounding could pass
}

}  // namespace propense::numerics
