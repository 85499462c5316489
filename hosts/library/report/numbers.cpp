#include "report/numbers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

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

std::string spelled(double figure, const std::string& format) {
  static const std::map<std::string, std::string (*)(double)> formats{
      {"percent", percent},
      {"whole_percent", whole_percent},
      {"exact_percent", [](double share) { return fmt::format("{:g}%", 100 * share); }},
      // A bound is never rounded up.
      {"percent_down",
       [](double share) { return fmt::format("{:g}%", std::floor(1000 * share + 1e-9) / 10); }},
      {"count", count},
      {"rough", rough},
      {"if_any", [](double value) { return value > 0 ? count(value) : ""; }},
      {"plural", [](double value) { return std::string(value == 1 ? "" : "s"); }},
      {"p_value", [](double p) { return p < 0.001 ? "p < 0.001" : fmt::format("p = {:.3f}", p); }}};
  const auto named = formats.find(format);
  return named != formats.end() ? named->second(figure)
                                : fmt::format(fmt::runtime("{:" + format + "}"), figure);
}

}  // namespace propense::report
