// Any parts of a workbook give either a Refusal or as many rows as were announced, all of one
// width. The input is the parts unpacked, each after a line such as "@@xl/styles.xml".
#include <cstdint>
#include <cstdlib>

#include "excel/worksheet.hpp"

namespace {

using namespace propense::readers;

void check_rows(std::string_view csv, std::int64_t rows) {
  bool in_quotes = false;
  std::int64_t width = -1;
  std::int64_t commas = 0;
  for (std::size_t i = 0; i < csv.size(); ++i) {
    in_quotes ^= csv[i] == '"';
    commas += !in_quotes && csv[i] == ',' ? 1 : 0;
    if (in_quotes || csv[i] != '\n') continue;
    --rows;
    if (i == 0 || csv[i - 1] == '\n') continue;
    if (width >= 0 && commas != width) std::abort();
    width = commas;
    commas = 0;
  }
  if (rows != 0 || in_quotes) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(bytes), size);
  const Archive archive = [&](const std::string& part, const auto& take) {
    const auto start = input.find("@@" + part + "\n");
    if (start == input.npos) return false;
    const auto rest = input.substr(start + part.size() + 3);
    take(rest.substr(0, rest.find("@@")));
    return true;
  };
  std::int64_t rows = 0;
  std::string csv;
  try {
    read_worksheet(
        Workbook(archive), {.decimal_comma = size % 2 == 0, .roles = {"s"}}, 1 << 20,
        [&](const Description& found) { rows = found.rows; },
        [&](std::string_view more) { csv += more; });
    check_rows(csv, rows);
  } catch (const Refusal&) {
  }
  return 0;
}
