#include "report/numbers.hpp"

#include <fmt/format.h>

#include <cmath>

namespace propense::report {

std::string percent(double share) {
  const bool is_small = share > 0 && share < 0.01;
  const int decimals = is_small ? -static_cast<int>(std::floor(std::log10(share))) - 1 : 1;
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string whole_percent(double share) {
  return share > 0 && share < 0.095 ? fmt::format("{:.1f}%", 100 * share)
                                    : fmt::format("{:.0f}%", 100 * share);
}

std::string count(double value) { return fmt::to_string(fmt::group_digits(std::llround(value))); }

std::string rough(double value) {
  const double unit = value < 10'000 ? 1 : std::pow(10, std::floor(std::log10(value)) - 2);
  return count(unit * std::round(value / unit));
}

std::string between(const statistics::Interval& ends, std::string (*format)(double)) {
  return format(ends.low) + " to " + format(ends.high);
}

std::string p_value(double p) { return p < 0.001 ? "p < 0.001" : fmt::format("p = {:.3f}", p); }

}  // namespace propense::report
