#include "tables/cells/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "runtime/text.hpp"
#include "tables/cells/numbers.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

// A run of digits or of letters.
struct Token {
  int value = 0;
  int digits = 0;  // 0 for the name of a month
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }

  bool take(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  std::string_view take_any(std::string_view characters) {
    const auto run = rest_.substr(0, rest_.find_first_not_of(characters));
    rest_.remove_prefix(run.size());
    return run;
  }

  std::string_view digits() { return take_any("0123456789"); }

  std::optional<Token> number() {
    const auto run = digits();
    if (run.empty() || run.size() > 4) return std::nullopt;
    Token token{0, static_cast<int>(run.size())};
    for (const char digit : run) token.value = 10 * token.value + (digit - '0');
    return token;
  }

  // A number from 0 to `most`.
  std::optional<int> up_to(int most) {
    const auto token = number();
    if (!token || token->digits > 2 || token->value > most) return std::nullopt;
    return token->value;
  }

  std::optional<Token> number_or_month() {
    constexpr std::array<std::string_view, 12> months = {
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    const auto word = take_any("abcdefghijklmnopqrstuvwxyz");
    if (word.empty()) return number();
    const auto month =
        std::ranges::find_if(months, [&](auto name) { return name.starts_with(word); });
    if (word.size() < 3 || month == months.end()) return std::nullopt;
    return Token{static_cast<int>(month - months.begin()) + 1, 0};
  }

 private:
  std::string_view rest_;
};

// Seconds ahead of UTC.
std::optional<int> scan_zone(Scanner& in) {
  if (in.done() || in.take("z") || in.take("utc") || in.take("gmt")) return 0;
  const int sign = in.take("-") ? -1 : in.take("+") ? 1 : 0;
  const auto first = in.number();
  if (sign == 0 || !first) return std::nullopt;
  if (first->digits == 4) return sign * (first->value / 100 * 3600 + first->value % 100 * 60);
  const auto minutes = in.take(":") ? in.up_to(59) : 0;
  if (!minutes || first->value > 14) return std::nullopt;
  return sign * (first->value * 3600 + *minutes * 60);
}

// Seconds since midnight; 0 if no time is written.
std::optional<double> scan_time(Scanner& in) {
  if (in.done()) return 0;
  if (in.take_any("t ,").empty()) return std::nullopt;
  auto hours = in.up_to(23);
  const auto minutes = in.take(":") ? in.up_to(59) : std::nullopt;
  const auto seconds = in.take(":") ? in.up_to(60) : 0;
  if (!hours || !minutes || !seconds) return std::nullopt;
  double fraction = 0;
  if (in.take(".") || in.take(",")) {
    double unit = 1;
    for (const char digit : in.digits()) fraction += (digit - '0') * (unit /= 10);
  }
  in.take(" ");
  if (const bool afternoon = in.take("pm"); afternoon || in.take("am")) {
    if (*hours > 12) return std::nullopt;
    hours = *hours % 12 + (afternoon ? 12 : 0);
    in.take(" ");
  }
  const auto zone = scan_zone(in);
  if (!zone || !in.done()) return std::nullopt;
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
  Scanner in(plain);
  constexpr std::string_view separators = "-/., ";
  const auto first = in.number_or_month();
  const auto separator = in.take_any(separators);
  const auto second = in.number_or_month();
  const auto second_separator = in.take_any(separators);
  auto third = in.number();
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
  const std::string plain = " " + folded(text);
  Scanner in(plain);
  return scan_time(in);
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
