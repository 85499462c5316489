// A table to fit, and its report.html in a browser.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/browser.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

namespace propense::testing {

using Catch::Contains;
using nlohmann::json;

inline const std::string fit =
    "propense fit data.csv --label diagnosed --id id --ignore y --out out ";
inline const std::string roles = "--class-features age,dose --propensity-features region ";
inline const std::string review =
    " && propense review out --rows 500 && awk -F, -v OFS=, 'NR == FNR {y[$1] = $6; next} "
    "FNR > 1 {$2 = y[$1] ? \"yes\" : \"no\"} 1' data.csv out/review/round-1.csv > filled && "
    "mv filled out/review/round-1.csv && propense review out";

// Adds a column to data.csv.
inline std::string with_column(const std::string& name, const std::string& value) {
  return fmt::format(
      "awk -F, -v OFS=, '{{print $0, (NR == 1 ? \"{}\" : {})}}' data.csv > wider && mv wider "
      "data.csv && ",
      name, value);
}

struct Reported : Workplace {
  Reported() { write("data.csv", patients_csv(2000)); }

  json opened(const std::string& expression, int width = 1100, Theme theme = Theme::light) const {
    return json::parse(in_browser(read("out/report.html"), expression, width, theme));
  }
};

}  // namespace propense::testing
