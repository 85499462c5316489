#include "tables/cells/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "tables/cells/scanning.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

// A run of digits or of letters.
struct Token {
  int value = 0;
  int digits = 0;  // 0 for the name of a month
};

std::string_view take_any(std::string_view& text, std::string_view characters) {
  return take_run(text, [&](char c) { return characters.find(c) != characters.npos; });
}

std::optional<Token> take_number(std::string_view& text) {
  const auto run = take_run(text, is_digit);
  if (run.empty() || run.size() > 4) return std::nullopt;
  Token token{0, static_cast<int>(run.size())};
  for (const char digit : run) token.value = 10 * token.value + (digit - '0');
  return token;
}

// A number from 0 to `most`.
std::optional<int> take_up_to(std::string_view& text, int most) {
  const auto token = take_number(text);
  if (!token || token->digits > 2 || token->value > most) return std::nullopt;
  return token->value;
}

std::optional<Token> take_number_or_month(std::string_view& text) {
  constexpr std::array<std::string_view, 12> months = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto word = take_run(text, [](char c) { return c >= 'a' && c <= 'z'; });
  if (word.empty()) return take_number(text);
  const auto month =
      std::ranges::find_if(months, [&](auto name) { return name.starts_with(word); });
  if (word.size() < 3 || month == months.end()) return std::nullopt;
  return Token{static_cast<int>(month - months.begin()) + 1, 0};
}

// Seconds ahead of UTC.
std::optional<int> take_zone(std::string_view& in) {
  if (in.empty() || take(in, "z") || take(in, "utc") || take(in, "gmt")) return 0;
  const int sign = take(in, "-") ? -1 : take(in, "+") ? 1 : 0;
  const auto first = take_number(in);
  if (sign == 0 || !first) return std::nullopt;
  if (first->digits == 4) return sign * (first->value / 100 * 3600 + first->value % 100 * 60);
  const auto minutes = take(in, ":") ? take_up_to(in, 59) : 0;
  if (!minutes || first->value > 14) return std::nullopt;
  return sign * (first->value * 3600 + *minutes * 60);
}

// Seconds since midnight; 0 if no time is written.
std::optional<double> scan_time(std::string_view in) {
  if (in.empty()) return 0;
  if (take_any(in, "t ,").empty()) return std::nullopt;
  auto hours = take_up_to(in, 23);
  const auto minutes = take(in, ":") ? take_up_to(in, 59) : std::nullopt;
  const auto seconds = take(in, ":") ? take_up_to(in, 60) : 0;
  if (!hours || !minutes || !seconds) return std::nullopt;
  double fraction = 0;
  if (take(in, ".") || take(in, ",")) {
    double unit = 1;
    for (const char digit : take_run(in, is_digit)) fraction += (digit - '0') * (unit /= 10);
  }
  take(in, " ");
  if (const bool afternoon = take(in, "pm"); afternoon || take(in, "am")) {
    if (*hours > 12) return std::nullopt;
    hours = *hours % 12 + (afternoon ? 12 : 0);
    take(in, " ");
  }
  const auto zone = take_zone(in);
  if (!zone || !in.empty()) return std::nullopt;
  return *hours * 3600 + *minutes * 60 + *seconds - *zone + fraction;
}

std::optional<double> days_of(Token year, Token month, Token day, double seconds) {
  if (month.digits > 2 || day.digits == 0 || day.digits > 2) return std::nullopt;
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) return std::nullopt;
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return static_cast<double>(days) + seconds / 86400;
}

}  // namespace

std::optional<double> Date::days(DateOrder order) const {
  if (order == DateOrder::day_first) return day_first;
  if (order == DateOrder::month_first) return month_first;
  return day_first == month_first ? day_first : std::nullopt;
}

std::optional<Date> parse_date(std::string_view text, int first_year) {
  if (text.size() < 6 || text.size() > 60) return std::nullopt;
  const std::string plain = folded(text);
  std::string_view in = plain;
  constexpr std::string_view separators = "-/., ";
  const auto first = take_number_or_month(in);
  const auto separator = take_any(in, separators);
  const auto second = take_number_or_month(in);
  const auto second_separator = take_any(in, separators);
  auto third = take_number(in);
  const auto seconds = scan_time(in);
  if (!first || !second || !third || !seconds) return std::nullopt;

  const bool named = first->digits == 0 || second->digits == 0;
  const bool regular = separator == second_separator && separator.find_first_of("-/.") == 0;
  if (!named && !regular) return std::nullopt;
  // 1.2.10 is more often a version than a date.
  const bool padded = first->digits == 2 && second->digits == 2;
  const bool short_year =
      first->digits < 4 && third->digits == 2 && (named || padded || separator == "/");
  if (first->digits != 4 && third->digits != 4 && !short_year) return std::nullopt;

  if (short_year) third->value = full_year(third->value, first_year);
  Date date{.short_year = short_year};
  if (first->digits == 4) {
    date.day_first = date.month_first = days_of(*first, *second, *third, *seconds);
  } else {
    date.day_first = days_of(*third, *second, *first, *seconds);
    date.month_first = days_of(*third, *first, *second, *seconds);
    if (named)
      date.day_first = date.month_first = date.day_first ? date.day_first : date.month_first;
  }
  if (!date.day_first && !date.month_first) return std::nullopt;
  return date;
}

std::optional<double> parse_time(std::string_view text) {
  const auto colon = text.find(':');
  // 3:1 is a score.
  if (colon > 2 || colon + 2 >= text.size() || !is_digit(text[colon + 2])) return std::nullopt;
  return scan_time(" " + folded(text));
}

std::string date_text(double days) {
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<std::int64_t>(std::floor(days)))));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string date_and_time_text(double days) {
  constexpr double far = 1e7;  // days, beyond any calendar
  if (std::abs(days) > far) return fmt::format("{}", days);
  constexpr std::int64_t second = 1'000'000;
  constexpr std::int64_t day = 86'400 * second;
  const std::int64_t time = std::llround((days - std::floor(days)) * day);
  std::string text = date_text(std::floor(days) + (time == day ? 1 : 0));
  if (time % day == 0) return text;
  text += fmt::format(" {:02}:{:02}:{:02}", time / second / 3600, time / second / 60 % 60,
                      time / second % 60);
  if (time % second == 0) return text;
  text += fmt::format(".{:06}", time % second);
  return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace propense::tables
