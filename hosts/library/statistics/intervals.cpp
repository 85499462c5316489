#include "statistics/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <limits>
#include <vector>

#include "statistics/metrics.hpp"

namespace propense::statistics {

Interval relative_interval(double share, double margin) {
  return {share * std::exp(-margin), std::min(1.0, share * std::exp(margin))};
}

Interval wilson_interval(double share, double variance) {
  const double spread = share * (1 - share);
  if (variance <= 0 || spread <= 0) return {share, share};
  const double k = normal_reach * normal_reach * variance / spread;
  const double half = std::sqrt(k * spread + k * k / 4);
  return {(share + k / 2 - half) / (1 + k), (share + k / 2 + half) / (1 + k)};
}

Interval count_interval(double count, double variance, double size, double typical_weight) {
  if (size <= 0) return {};
  const double share = std::clamp(count / size, 0.0, 1.0);
  const double spread = size * share * (1 - share);
  const double own_weight = spread > 0 ? variance / spread : typical_weight;
  // Solves d^2 = z^2 (variance + weight d (1 - 2 share - d / size)) for the distance d.
  const auto end = [&](double side) {
    const double weight =
        side * (0.5 - share) > 0 ? std::max(own_weight, typical_weight) : own_weight;
    const double squared = normal_reach * normal_reach;
    const double a = 1 + squared * weight / size;
    const double b = squared * weight * side * (1 - 2 * share);
    const double distance = (b + std::sqrt(b * b + 4 * a * squared * variance)) / (2 * a);
    return std::clamp(share * size + side * distance, 0.0, size);
  };
  // A count that rests on a few heavy finds is skewed beyond what that equation allows. Its lower
  // end is then that of a gamma distribution with its mean and variance (Fay and Feuer, 1997).
  constexpr double few_finds = 5;
  double low = end(-1);
  if (const double finds = count * count / variance; low > 0 && finds < few_finds)
    low = std::min(low, finds < 0.05 ? 0 : count * boost::math::gamma_p_inv(finds, 0.025) / finds);
  return {low, end(1)};
}

double student_reach(double degrees_of_freedom) {
  return quantile(boost::math::students_t(degrees_of_freedom), 0.975);
}

double student_margin(std::span<const double> values) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.size() < 2) return std::numeric_limits<double>::quiet_NaN();
  const double centre = mean(finite);
  const auto degrees = static_cast<double>(finite.size() - 1);
  double variance = 0;
  for (const double value : finite) variance += (value - centre) * (value - centre) / degrees;
  return std::sqrt(variance) * student_reach(degrees);
}

double chi_square_tail(double statistic, int degrees_of_freedom) {
  return statistic > 0 ? boost::math::gamma_q(degrees_of_freedom / 2.0, statistic / 2) : 1;
}

}  // namespace propense::statistics
