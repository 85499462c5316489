#include "tables/cells/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::tables {
namespace {

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string_view take_unit(std::string_view& text) {
  constexpr auto units = std::to_array<std::string_view>({"%", "$", "€", "£", "¥"});
  for (const auto unit : units) {
    if (take_suffix(text, unit) || (unit != "%" && take(text, unit))) {
      text = runtime::trimmed(text);
      return unit;
    }
  }
  return {};
}

bool take_minus(std::string_view& text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    return true;
  }
  return take(text, "-") || take(text, "\u2212") || take(text, "\u2013") || take_suffix(text, "-");
}

// Takes 1234, 1,234,567 or the Indian 12,34,567, and returns the digits.
std::optional<std::string> take_whole_part(std::string_view& text, char point) {
  std::string digits(take_run(text, is_digit));
  const std::array<std::string_view, 4> marks = {point == '.' ? "," : ".", " ", "'", "\u2019"};
  const auto mark = std::ranges::find_if(marks, [&](auto one) { return text.starts_with(one); });
  if (mark == marks.end()) return digits;
  if (digits.empty() || digits.size() > 3 || digits[0] == '0') return std::nullopt;
  std::size_t group = 0;
  while (take(text, *mark)) {
    const auto more = take_run(text, is_digit);
    group = more.size();
    if (group != 3 && (group != 2 || *mark != ",")) return std::nullopt;
    digits += more;
  }
  if (group != 3) return std::nullopt;
  return digits;
}

std::optional<Number> parse_with(std::string_view text, char point) {
  // The sign may stand on either side of the unit: -$5, $-5.
  bool negative = take_minus(text);
  const auto unit = take_unit(text);
  negative = negative || take_minus(text);
  if (!negative) take(text, "+");
  if (negative && text.empty() && !unit.empty() && unit != "%")
    return Number{0, unit};  // Excel's $ -

  auto plain = take_whole_part(text, point);
  if (!plain || (plain->empty() && !text.starts_with(point))) return std::nullopt;
  *plain += text;
  // Moving the exponent rounds once, so 12.3% is the very same double as 0.123.
  if (unit == "%") *plain += "e-2";
  double value = 0;
  const char* end = plain->data() + plain->size();
  if (scan_number(plain->data(), end, point, value) != end) return std::nullopt;
  return Number{negative ? -value : value, unit};
}

}  // namespace

const char* scan_number(const char* start, const char* end, char point, double& value) {
  const auto [after, error] = fast_float::from_chars_advanced(
      start, end, value, fast_float::parse_options(fast_float::chars_format::general, point));
  return error == std::errc() && std::isfinite(value) ? after : nullptr;
}

std::optional<Number> parse_number(std::string_view text, DecimalMark mark) {
  constexpr std::size_t longest = 400;
  if (text.size() > longest) return std::nullopt;
  const std::string plain = folded(text);
  if (mark != DecimalMark::guess) return parse_with(plain, mark == DecimalMark::point ? '.' : ',');
  const auto with_point = parse_with(plain, '.');
  const auto with_comma = parse_with(plain, ',');
  const bool agree = with_point && with_comma && with_point->value == with_comma->value;
  return agree ? with_point : std::nullopt;
}

std::optional<Number> parse_any_number(std::string_view text, DecimalMark likelier) {
  const bool comma = likelier == DecimalMark::comma;
  const auto number = parse_number(text, comma ? DecimalMark::comma : DecimalMark::point);
  return number ? number : parse_number(text, comma ? DecimalMark::point : DecimalMark::comma);
}

bool is_long_integer(std::string_view text) {
  constexpr std::string_view least = "9007199254740992";
  take(text, "-");
  return std::pair(text.size(), text) >= std::pair(least.size(), least) && text[0] != '0' &&
         std::ranges::all_of(text, is_digit);
}

std::optional<Number> parse_bound(std::string_view text, DecimalMark mark) {
  for (const std::string_view sign : {"<=", ">=", "<", ">", "≤", "≥"}) {
    if (take(text, sign)) return parse_number(text, mark);
  }
  return std::nullopt;
}

std::string number_text(double value) { return fmt::format("{}", value == 0 ? 0.0 : value); }

void MarkVotes::add(std::string_view text, bool point_is_usual) {
  if (text.starts_with('<') || text.starts_with('>')) text.remove_prefix(1);
  const bool with_point = parse_number(text, DecimalMark::point).has_value();
  const bool with_comma = parse_number(text, DecimalMark::comma).has_value();
  if (with_point && with_comma) {
    if (point_is_usual && text.find('.') != std::string_view::npos) ++usual_point;
  } else if (with_point || with_comma) {
    ++(with_point ? point : comma);
  } else if (const auto word = folded(text);
             !means_missing(word) && !may_mean_missing(word) && !boolean_in(word)) {
    ++neither;
  }
}

void MarkVotes::poll(RawColumn& raw, bool point_is_usual) {
  constexpr std::int64_t enough = 200;
  MarkVotes own;
  for (auto code = std::exchange(raw.words_polled, raw.words.size());
       code < raw.words.size() && own.point + own.usual_point + own.comma + own.neither < enough;
       ++code) {
    own.add(raw.words[code], point_is_usual);
  }
  if (own.neither > own.point + own.usual_point + own.comma) return;
  usual_point += own.usual_point;
  // A stray cell is reported against its column's mark.
  if (own.point + own.usual_point >= own.comma) {
    point += own.point;
  } else {
    comma += own.comma;
  }
}

DecimalMark MarkVotes::winner() const {
  if (point + usual_point + comma == 0 || (point > 0 && comma > 0)) return DecimalMark::guess;
  return point + usual_point >= comma ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace propense::tables
