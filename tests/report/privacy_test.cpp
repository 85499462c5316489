// What must not reach a page that is forwarded, or a terminal.
#include "reported.hpp"

using namespace propense::testing;

TEST_CASE_METHOD(Reported, "a page without rows names none, even after a review") {
  // Two rows share an id, which a warning quotes, and one row has a region of its own.
  succeed(*this,
          "sed -i -E '2,$s/^/person/; 3s/^person0+2/person000001/; 9s/north|south|west/lonely/' "
          "data.csv");
  run(fit + "--by region");
  const auto names_a_row = [&] {
    return (Contains("person0") || Contains("lonely")).match(read("out/report.html"));
  };
  CHECK(names_a_row());
  run(fit + "--by region --no-rows");
  CHECK_FALSE(names_a_row());
  const json summary = run("propense review out --rows 20");
  CHECK_FALSE(names_a_row());
  CHECK(Contains("person0").match(read("out/hidden.csv")));
  const json page = opened(R"js(({ errors, list: document.querySelectorAll("#list tbody tr").length,
    yield: document.querySelector("#yield").textContent }))js");
  CHECK(page["errors"] == json::array());
  CHECK(page["list"] == 0);
  CHECK_THAT(page["yield"], Contains("cases among the first 100 rows"));
}

TEST_CASE_METHOD(Reported, "a page without rows has no cell that only one row has") {
  // Every income has seven digits and ends in 1; one is wild. One town is spelled in two ways, and
  // one is rare.
  succeed(
      *this,
      with_column("income",
                  "(NR == 9 ? 987654321 : 1000001 + NR * 7919 % 2003 * 1000 + $6 * 900010)") +
          with_column("town", R"((NR == 5 ? "OSLO" : NR == 6 ? "Hell" : $6 ? "Oslo" : "Rome"))") +
          "true");
  const auto cells_shown = [&](const std::string& flags) {
    run(fit + "--by income,town " + flags);
    const std::string page = opened(
        "Array.from(document.querySelectorAll('main *'), (each) => Array.from(each.childNodes, "
        "(node) => node.data)).join() + JSON.stringify(page.data, (_, value) => "
        "typeof value == 'number' && value < 1000 ? 0 : value)");
    auto cells = columns_of(read("data.csv")).at("income");
    cells.insert(cells.end(), {"OSLO", "Hell", "98765"});
    std::erase_if(cells, [&](const std::string& cell) { return !Contains(cell).match(page); });
    return cells;
  };
  CHECK(cells_shown("--top 0").size() > 10);
  CHECK_THAT(cells_shown("--no-rows"), Catch::Equals(std::vector<std::string>()));
  CHECK_THAT(read("out/report.html"), Contains("0 or less") && Contains("0 or more"));
}

TEST_CASE_METHOD(Reported, "predict spells out a cell's escape codes for a terminal") {
  succeed(*this, R"(sed -i -E 's/west/\x1b[31mwest/; s/^000007/\x1b[2Jseven/' data.csv)");
  run(fit + roles + "--no-report");
  const std::string predict = "propense predict out data.csv --reasons 3";
  CHECK_THAT(succeed(*this, predict),
             Contains(R"(= \x1b[31mwest)") && !Contains("\x1b[31m") && Contains("\x1b[2Jseven"));
  CHECK_THAT(succeed(*this, "script -qec '" + predict + " --quiet' /dev/null < /dev/null"),
             Contains(R"(\x1b[2Jseven)") && !Contains("\x1b[2J"));
}
