#include "tables/cells/no_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "statistics/order.hpp"

namespace propense::tables {
namespace {

// Such as -9999, 999.9, 8888 or 997.
bool is_written_as_code(double value) {
  if (std::abs(value) < 77 || std::abs(value) > 1e12) return false;
  std::string digits = fmt::format("{:.7g}", std::abs(value));
  if (value == std::floor(value)) digits = fmt::format("{:.0f}", std::abs(value));
  std::erase(digits, '.');
  if (digits[0] == '9' && digits.back() >= '7') digits.back() = '9';
  return digits[0] >= '7' && digits.find_first_not_of(digits[0]) == std::string::npos;
}

}  // namespace

std::vector<double> suspected_codes(std::span<const double> values) {
  const auto [least, most] = statistics::ends_of(values);
  const bool least_repeats = std::ranges::count(values, least) >= 3;
  const bool most_repeats = std::ranges::count(values, most) >= 3;
  if (!least_repeats && !most_repeats) return {};
  double inner_least = HUGE_VAL;
  double inner_most = -HUGE_VAL;
  for (const double value : values) {
    inner_least = std::min(inner_least, value == least ? HUGE_VAL : value);
    inner_most = std::max(inner_most, value == most ? -HUGE_VAL : value);
  }
  if (inner_least > inner_most) return {};
  // A few levels may be spaced in any way, so there the gap must be far wider.
  std::set<double> levels;
  for (std::size_t i = 0; i < values.size() && levels.size() < 8; ++i) {
    if (!std::isnan(values[i])) levels.insert(values[i]);
  }
  const double times = levels.size() < 8 ? 50 : 3;
  const bool both_are_far = levels.size() > 3 && std::min(inner_least - least, most - inner_most) >
                                                     times * (inner_most - inner_least);
  // The one negative value among positive ones needs less.
  const double times_below = least < 0 && inner_least >= 0 ? times / 8 : times;
  std::vector<double> codes;
  if (least_repeats && (both_are_far || inner_least - least > times_below * (most - inner_least)))
    codes.push_back(least);
  if (most_repeats && (both_are_far || most - inner_most > times * (inner_most - least)))
    codes.push_back(most);
  return codes;
}

std::vector<double> codes_for_no_data(std::span<const double> numbers) {
  auto [least, most] = statistics::ends_of(numbers);
  // The one negative value, or the lowest that a float can hold, need not be made of nines.
  const auto is_negative_too = [low = least](double x) { return x < 0 && x > low; };
  if (least < -1e30 || (least < 0 && std::ranges::none_of(numbers, is_negative_too))) {
    const auto far = suspected_codes(numbers);
    if (!far.empty() && far[0] == least && !is_written_as_code(most)) return {least};
  }
  if (!is_written_as_code(least) && !is_written_as_code(most)) return {};
  std::map<double, std::int64_t> rows_with;
  std::vector<double> others;
  for (const double value : numbers) {
    if (!std::isnan(value) && is_written_as_code(value)) {
      ++rows_with[value];
    } else {
      others.push_back(value);
    }
  }
  std::tie(least, most) = statistics::ends_of(others);
  std::vector<double> codes;
  for (const auto& [value, rows] : rows_with) {
    const bool is_far = std::max(least - value, value - most) > 3 * (most - least);
    if (least < most && (value < 0 ? is_far || least >= 0 : is_far && rows >= 3))
      codes.push_back(value);
  }
  return codes;
}

}  // namespace propense::tables
