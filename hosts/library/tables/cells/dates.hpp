// Dates as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tables/data_spec.hpp"

namespace propense::tables {

inline constexpr int usual_first_year = 1950;

// The year with these last two digits, among the hundred from `first_year` on.
constexpr int full_year(int last_digits, int first_year) {
  return first_year + (last_digits + 100 - first_year % 100) % 100;
}

// Days since 1970-01-01, with the time of day as a fraction, in UTC if a zone is written.
// At least one reading is set; they are equal unless the day and the month could be swapped.
struct Date {
  std::optional<double> day_first{};
  std::optional<double> month_first{};
  bool short_year = false;  // as in 1/31/24, whose century was assumed

  std::optional<double> days(DateOrder order) const;
};

// 2024-01-31, 2024/1/31, 31.01.2024, 1/31/2024, 31 Jan 2024 or January 31, 2024; each may go on
// with a time such as 14:05, 2:05:30 PM or T14:05:30.25+01:00.
std::optional<Date> parse_date(std::string_view text, int first_year = usual_first_year);

// A date in a pattern of Java's SimpleDateFormat, such as "dd/MM/yyyy HH:mm", as parse_date reads
// it. Nothing if the text does not fit. A part that the pattern lacks is that of 1970-01-01 00:00.
std::optional<std::string> in_standard_form(std::string_view text, std::string_view pattern,
                                            int first_year);

// Seconds since midnight, of such a time alone.
std::optional<double> parse_time(std::string_view text);

// "2024-01-31".
std::string date_text(double days);
// The same, and after midnight as "2024-01-31 14:05:30.25".
std::string date_and_time_text(double days);

}  // namespace propense::tables
