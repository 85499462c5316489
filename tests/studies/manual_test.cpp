// The commands in the manual run as they stand.
#include <regex>

#include "people.hpp"
#include "runtime/files.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

// Runs each `sh` block of a page, and returns all that they print.
std::string follow(const Scratch& folder, const std::string& page) {
  const std::string text = runtime::read_file(source_dir() / page);
  const std::regex block("```sh\n([^`]*)```");
  std::string printed;
  for (std::sregex_iterator match(text.begin(), text.end(), block), end; match != end; ++match) {
    folder.write("block.sh", match->str(1));
    printed += succeed(folder, "sh -e block.sh");
  }
  return printed;
}

}  // namespace

TEST_CASE_METHOD(Scratch, "the example of each kind of study runs") {
  const People all = people(400);
  write("table.csv", table_of(all));
  write("visits.csv", table_of(all, ",patient", [](const Person& one) {
          return fmt::format(",{}", one.number / 2);
        }));
  write("survey.csv", table_of(all, ",weight,stratum,psu", [](const Person& one) {
          return fmt::format(",{},{},{}", 10 + one.number % 7, one.number % 5, one.number % 2);
        }));
  write("claims.csv", table_of(all, ",inspected", [](const Person& one) {
          return !one.y && one.a > 0 ? ",no" : ",";
        }));
  People cases = people(300, 2);
  std::erase_if(cases, [](const Person& one) { return !one.y; });
  write("everyone.csv", features_of(all));
  write("cases.csv", features_of(cases));
  succeed(*this,
          "cut -d, -f1-4 table.csv > customers.csv; awk -F, 'NR == 1 || $5 {print $1}' table.csv > "
          "ids.csv");
  CHECK_THAT(follow(*this, "docs/studies.md"), Catch::Contains("a separate sample of positives") &&
                                                   Catch::Contains("the population"));
}
