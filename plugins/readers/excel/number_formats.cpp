#include "excel/number_formats.hpp"

#include <map>

#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

// ECMA-376, part 1, 18.8.30. Those from 27 on are East Asian and Thai.
NumberFormat built_in(int id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  return {.is_date = within(14, 17) || id == 22 || within(27, 31) || within(34, 36) ||
                     within(50, 58) || within(71, 74) || id == 77 || id == 81,
          .is_time = within(18, 21) || within(32, 33) || within(45, 47)};
}

// The section for positive numbers, without its literal text, colours and locale. A duration, such
// as [mm], counts as hours.
std::string placeholders(std::string_view code) {
  std::string kept;
  for (std::size_t i = 0; i < code.size() && code[i] != ';'; ++i) {
    if (code[i] == '"' || code[i] == '[') {
      const auto end = std::min(code.size(), code.find(code[i] == '"' ? '"' : ']', i + 1));
      if (code[i] == '[' && code.find_first_not_of("hms", i + 1) == end) kept += 'h';
      i = end;
    } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
      ++i;
    } else {
      kept += code[i];
    }
  }
  return kept;
}

NumberFormat understood(std::string_view code) {
  const std::string kept = placeholders(name_key(code));
  const auto has = [&](const char* letters) { return kept.find_first_of(letters) != kept.npos; };
  constexpr std::size_t most_digits = 30;
  if (kept.find_first_not_of('0') == kept.npos)
    return {.least_digits = std::min(kept.size(), most_digits)};
  if (kept == "standard") return {};  // as some programs write General
  // Beside hours or seconds, an m is minutes.
  if (has("dy") || !has("hs")) return {.is_date = has("dmy")};
  return {.is_time = true};
}

}  // namespace

std::vector<NumberFormat> read_number_formats(const Archive& archive, const std::string& part) {
  std::map<int, NumberFormat> custom;
  std::vector<NumberFormat> formats;
  bool in_cell_styles = false;
  const auto open = [&](std::string_view name, const Attributes& attributes) {
    const int id = number_in<int>(attributes["numFmtId"]).value_or(0);
    if (name == "numFmt") custom.emplace(id, understood(attributes["formatCode"]));
    in_cell_styles = in_cell_styles || name == "cellXfs";
    if (name != "xf" || !in_cell_styles) return;
    formats.push_back(custom.contains(id) ? custom[id] : built_in(id));
  };
  const auto close = [&](std::string_view name, std::string_view) {
    in_cell_styles = in_cell_styles && name != "cellXfs";
    return true;
  };
  parse_xml(archive, part, {open, close});
  return formats;
}

}  // namespace propense::readers
