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

double student_margin(std::span<const double> values) {
  std::vector<double> finite(values.begin(), values.end());
  std::erase_if(finite, [](double value) { return !std::isfinite(value); });
  if (finite.size() < 2) return std::numeric_limits<double>::quiet_NaN();
  const double centre = mean(finite);
  const auto degrees = static_cast<double>(finite.size() - 1);
  double variance = 0;
  for (const double value : finite) variance += (value - centre) * (value - centre) / degrees;
  return std::sqrt(variance) * quantile(boost::math::students_t(degrees), 0.975);
}

double chi_square_tail(double statistic, int degrees_of_freedom) {
  return statistic > 0 ? boost::math::gamma_q(degrees_of_freedom / 2.0, statistic / 2) : 1;
}

}  // namespace propense::statistics
