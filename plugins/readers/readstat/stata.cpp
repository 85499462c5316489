// Stata's .dta files. Its dates count from 1960, in the unit that the display format names.
#include <algorithm>
#include <chrono>
#include <functional>

#include "kit/cells.hpp"
#include "readstat/data_set.hpp"
#include "readstat/long_strings.hpp"

namespace propense::readers {
namespace {

constexpr double epoch = -3653 * seconds_in_a_day;

// The start of the period with this number, where a year has `periods` of them.
template <int periods>
double start_of_period(double number) {
  using namespace std::chrono;
  const double years = std::floor(number / periods);
  if (!(std::abs(years) < 9000)) return number * 365 * seconds_in_a_day;
  const auto within = static_cast<int>(number - years * periods);
  const year which(1960 + static_cast<int>(years));
  const sys_days start = periods == 52 ? sys_days(which / 1 / 1) + weeks(within)
                                       : sys_days(which / (1 + within * 12 / periods) / 1);
  return static_cast<double>(start.time_since_epoch().count()) * seconds_in_a_day;
}

Clock clock_of(std::string_view format) {
  format.remove_prefix(std::min(format.size(), format.find_first_not_of("%-")));
  if (format.starts_with("td") || format.starts_with('d'))
    return [](double days) { return epoch + days * seconds_in_a_day; };
  if (format.starts_with("tc")) return [](double ms) { return epoch + ms / 1000; };
  if (format.starts_with("tw")) return start_of_period<52>;
  if (format.starts_with("tm")) return start_of_period<12>;
  if (format.starts_with("tq")) return start_of_period<4>;
  if (format.starts_with("th")) return start_of_period<2>;
  return nullptr;
}

}  // namespace

void read(const Request& request) {
  const LongStrings strings(request);
  Request of_copy = request;
  of_copy.file = strings.file();
  read_data_set({readstat_parse_dta, clock_of, {}, std::bind_front(&LongStrings::find, &strings)},
                of_copy);
}

}  // namespace propense::readers
