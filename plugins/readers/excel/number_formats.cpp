#include "excel/number_formats.hpp"

#include <map>

#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

// ECMA-376, part 1, 18.8.30. Those from 27 on are East Asian and Thai.
bool is_built_in_date(int id) {
  return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || (id >= 34 && id <= 36) ||
         (id >= 50 && id <= 58) || (id >= 71 && id <= 74) || id == 77 || id == 81;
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
  // Beside hours or seconds, an m is minutes. Some programs write General as Standard.
  return {.is_date = kept != "standard" && (has("dy") || (has("m") && !has("hs")))};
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
    formats.push_back(custom.contains(id) ? custom[id] : NumberFormat{is_built_in_date(id)});
  };
  const auto close = [&](std::string_view name, std::string_view) {
    in_cell_styles = in_cell_styles && name != "cellXfs";
    return true;
  };
  parse_xml(archive, part, {open, close});
  return formats;
}

}  // namespace propense::readers
