// SPSS's .sav, .zsav and .por files. Its dates are seconds since 14 October 1582.
#include <set>

#include "kit/cells.hpp"
#include "readstat/data_set.hpp"

namespace propense::readers {
namespace {

Clock clock_of(std::string_view format) {
  static const std::set<std::string_view> dates{"adate", "date", "datetime", "edate", "jdate",
                                                "moyr",  "qyr",  "sdate",    "wkyr",  "ymdhms"};
  if (!dates.contains(format_name(format))) return nullptr;
  return [](double seconds) { return seconds - 141'428 * seconds_in_a_day; };
}

}  // namespace

void read(const Request& request) {
  const bool is_portable = bytes_at(request.file, 0, 3) != "$FL";
  read_data_set({is_portable ? readstat_parse_por : readstat_parse_sav, clock_of}, request);
}

}  // namespace propense::readers
