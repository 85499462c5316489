// report.html in a browser, for each kind of fit.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "report/column_gaps.hpp"
#include "report/numbers.hpp"
#include "support/browser.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;
using report::count;
using report::rough;

namespace {

const std::string fit = "propense fit data.csv --label diagnosed --id id --ignore y --out out ";
const std::string roles = "--class-features age,dose --propensity-features region ";
const std::string review =
    " && propense review out --rows 500 && awk -F, -v OFS=, 'NR == FNR {y[$1] = $6; next} "
    "FNR > 1 {$2 = y[$1] ? \"yes\" : \"no\"} 1' data.csv out/review/round-1.csv > filled && "
    "mv filled out/review/round-1.csv && propense review out";

// Adds a column to data.csv.
std::string with_column(const std::string& name, const std::string& value) {
  return fmt::format(
      "awk -F, -v OFS=, '{{print $0, (NR == 1 ? \"{}\" : {})}}' data.csv > wider && mv wider "
      "data.csv && ",
      name, value);
}

struct Kind {
  std::string name, line;
  std::vector<std::string> says, never_says{};
  std::size_t columns = 3;  // whose groups are compared
};

const std::vector<Kind> kinds{
    {"labels alone",
     fit,
     {"From ", "not marked in diagnosed", "If the method’s assumption holds", "only checked rows"}},
    {"naive", fit + "--method naive", {"no count of its own"}, {"the count is about"}, 0},
    {"naive without a range",
     fit + "--method naive --set analysis.assumptions=[]",
     {"cannot say how many"},
     {},
     0},
    {"a sheet waits",
     fit + "&& propense review out --rows 40",
     {"From ", "waits for 40 of its 40", "40 of the drawn rows still lack"}},
    {"reviewed",
     fit + "--by region" + review,
     {"rests on 500 checked rows", "Labeling is biased", "region=west", "where region is west",
      "unlikely to be chance", "--goal find"},
     {"assumption holds"}},
    {"weighted",
     with_column("w", "10.5 + NR % 7") + fit + "--weight w",
     {"more in the population", "the weights in w"}},
    {"few checks",
     with_column("v", "(NR % 100 ? \"\" : $6)") + fit + "--by region --verified v",
     {"checked rows", "too few to tell whether labeling is biased"},
     {"unlikely to be chance"}},
    {"a survey",
     with_column("w", "9000 + NR % 7 * 1013") + with_column("s", "NR % 4") +
         with_column("c", "NR % 12") + fit + "--weight w --strata s --cluster c",
     {"more in the population", ",000 more"}},
    {"groups of rows",
     "awk 'NR == 1 {print} NR > 1 {print; print}' data.csv > twice && mv twice data.csv && " + fit +
         "--group id",
     {"From "}},
    {"no rows",
     fit + "--no-rows" + review,
     {"rests on 500 checked rows", "the top of the ranking"}},
    {"case-control",
     fit + "--design case-control",
     {"unlabeled rows are positive", "separate sample", "The labels split", "more than chance"},
     {"missed", "could be chance"}},
    {"given prevalence",
     fit + "--prevalence 0.4",
     {"About ", "that 40.0% are positive"},
     {"Labels alone cannot narrow"}},
    {"known rows",
     with_column("k", "(NR % 20 ? \"\" : $6)") + fit + "--known k",
     {"From ", "no random sample"}},
    {"simulated",
     "echo '{data: {file: data.csv, id: id, truth: y, ignore: [diagnosed]}, labels: {use: scaled, "
     "k: 0.5}}' > p.yaml "
     "&& propense run p.yaml --out out",
     {"This is a simulation", "true classes in y"}},
    {"warnings",
     fit + "--method sar_em --set propensity.max_iterations=1",
     {"arning", "did not converge"}},
    {"from a pipe",
     "mkdir out && tr , ';' < data.csv | tee out/table.csv | propense fit - --delimiter semicolon "
     "--label diagnosed --id id --ignore y --out out",
     {"--data table.csv"}},
};

const std::string probe = R"js(await (async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector)?.textContent ?? "";
  const number = (cell) => Number(cell.firstChild.textContent.replace(/[,%]/g, ""));
  const bottom = document.querySelector("#answer").getBoundingClientRect().bottom;
  await unfold();
  return {
    errors, bottom, clipped: clipped(), broken: broken(), text: text("main").replace(text("#methods"), ""), data: page.data,
    found: all("#found .ids bdi").map((id) => id.textContent),
    ranges: all("#missed .missed .note").map((note) => note.textContent),
    readings: all("#prevalence tbody strong").map((name) => name.textContent),
    opening: text("#answer"), lead: text(".lead"), yield: text("#yield"),
    commands: all(".command").map((line) => line.textContent),
    groups: all("#missed .column").map((column) => ({
      name: column.querySelector("h3 code").textContent,
      rows: [...[...column.querySelectorAll("table")].at(-1).tBodies[0].rows].map((row) => [...row.cells].slice(1).map(number)),
    })),
    list: all("#list tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent)),
    charts: all(".chart canvas").length,
    tables: all("details.figures").length,
    drawn: Object.values(Chart.instances).filter(({ ctx, canvas }) =>
      ctx.getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0)).length,
  };
})())js";

// From 10,000 on, an estimate has three figures.
double rounding_of(double estimate) { return estimate < 10'000 ? 0 : 0.005 * estimate; }

std::array<double, 2> ends_in(std::string text) {
  std::erase(text, ',');
  std::smatch ends;
  REQUIRE(std::regex_search(text, ends, std::regex(R"((\d+) to (\d+))")));
  return {std::stod(ends[1]), std::stod(ends[2])};
}

// What a reader could hold against another part of the same page.
void check_statements(const json& page, const json& summary) {
  const std::string text = page["text"];
  const auto says = [&](const char* words) { return text.find(words) != std::string::npos; };
  CHECK(page["broken"] == json::array());

  const std::regex p_value(R"(\(p [=<] )");
  CHECK(std::distance(std::sregex_iterator(text.begin(), text.end(), p_value), {}) <= 1);
  if (says("too few to tell whether") && summary["design"] == "one-sample")
    CHECK_FALSE(says("unlikely to be chance"));
  if (says("No group stands out")) CHECK_FALSE(says("more than chance would give"));
  if (says("no count of its own")) {
    CHECK(summary["prevalence"].value("range_ends", json::array({""}))[0] != summary["method"]);
    CHECK(std::ranges::count(page["readings"], summary["method"]) == 0);
    CHECK_FALSE((says("Chance") || says("count is about") || says("“naive”")));
  }
  CHECK_FALSE(std::regex_search(text, std::regex("from (“[^”]+”) and the high end from \\1")));
  if (summary["hidden_range"].is_null()) return;

  const auto total =
      ends_in(rough(summary["hidden_range"][0]) + " to " + rough(summary["hidden_range"][1]));
  if (total[0] < total[1])
    CHECK_THAT(page["opening"], Contains(count(total[0]) + " to " + count(total[1])));
  for (const std::string range : page["ranges"]) CHECK(ends_in(range)[1] <= total[1]);
  if (!page["data"].contains("yield")) return;
  for (const json& point : page["data"]["yield"]) {
    CHECK(point["low"] <= point["high"]);
    CHECK(point["high"] <=
          std::min(point["rows"].get<double>(), summary["hidden_range"][1].get<double>()) + 1e-6);
  }
  const auto first = ends_in(page["yield"]);
  const json& charted = page["data"]["yield"][4];
  CHECK(charted["rows"] == 100);
  CHECK(first == std::array{std::round(charted["low"].get<double>()),
                            std::round(charted["high"].get<double>())});
}

void check_groups(const json& page, const json& summary) {
  const bool has_labeled = summary["design"] == "one-sample";
  for (const json& column : page["groups"]) {
    CAPTURE(column.dump());
    auto exact = std::ranges::find(summary["groups"], column["name"],
                                   [](const json& group) { return group["column"]; });
    double rows = 0;
    double missed = 0;
    for (const json& row : column["rows"]) {
      const double own = row[has_labeled ? 2 : 1];
      const double whole = has_labeled ? own + row[1].get<double>() : row[0].get<double>();
      rows += row[0].get<double>();
      missed += own;
      CHECK(std::abs(own - (*exact)["missed"].get<double>()) < 1 + rounding_of(own));
      if (whole > 0 && has_labeled)
        CHECK(std::abs(row[3].get<double>() - 100 * own / whole) <=
              0.5 + 100 * rounding_of(own) / whole);
      CHECK(row.back().get<double>() ==
            Approx(100 * (*exact)["prevalence"]["estimate"].get<double>()).margin(0.05));
      if (has_labeled) {
        CHECK((*exact)["propensity"] ==
              Approx((*exact)["labeled"].get<double>() / (*exact)["positives"].get<double>()));
      }
      ++exact;
    }
    CHECK(rows == std::round(summary["population"].get<double>()));
    CHECK(std::abs(missed - std::round(summary["hidden_positives"].get<double>())) <=
          rounding_of(missed));
  }
}

struct Reported : Workplace {
  Reported() { write("data.csv", patients_csv(2000)); }

  json opened(const std::string& expression, int width = 1100, Theme theme = Theme::light) const {
    return json::parse(in_browser(read("out/report.html"), expression, width, theme));
  }
};

}  // namespace

TEST_CASE_METHOD(Reported,
                 "each kind of fit has a true opening, figures that agree, and commands that run") {
  const Kind kind = GENERATE(from_range(kinds));
  CAPTURE(kind.name);
  succeed(*this, kind.line);
  const json summary = json::parse(read("out/summary.json"));
  const auto list = columns_of(read("out/hidden.csv"));
  const bool is_naive = summary["method"] == "naive";
  json page;
  for (const int width : {390, 1100}) {
    CAPTURE(width);
    page = opened(probe, width, width == 390 ? Theme::dark : Theme::light);
    REQUIRE(page["errors"] == json::array());
    CHECK(page["clipped"] == json::array());
    CHECK(page["charts"] >= (summary["hidden_range"].is_null() ? 3 : 4));
    CHECK(page["drawn"] == page["charts"]);
    CHECK(page["tables"] == page["charts"]);
    CHECK(page["groups"].size() == kind.columns);
    check_statements(page, summary);
    check_groups(page, summary);
  }
  CHECK(page["bottom"] < 800);
  for (const auto& words : kind.says) CHECK_THAT(page["opening"], Contains(words));
  for (const auto& words : kind.never_says) CHECK_THAT(page["opening"], !Contains(words));
  CHECK_THAT(page["opening"], !Contains("propensity is") && !Contains("prevalence"));
  if (!is_naive) CHECK_THAT(page["opening"], Contains(rough(summary["hidden_positives"])));

  const bool shows_rows = kind.name != "no rows";
  const bool is_checked = summary.contains("verified") || summary.contains("known");
  REQUIRE(std::filesystem::exists(*this / "out/found.csv") == is_checked);
  if (is_checked) {
    const auto ids = columns_of(read("out/found.csv")).at("id");
    CHECK(ids.size() == summary[summary.contains("known") ? "known" : "verified"]["positives"]);
    CHECK(page["found"] == (shows_rows ? json(ids) : json::array()));
    CHECK_THAT(page["text"], Contains("Rows with the answer yes: " + count(ids.size())));
  }

  REQUIRE(page["list"].size() == (shows_rows ? 10 : 0));
  for (std::size_t k = 0; k < page["list"].size(); ++k) {
    const json& row = page["list"][k];
    const std::string& reason = list.at("reason_1")[k];
    CHECK(row[0] == list.at("id")[k]);
    CHECK(row[1] == list.at("rank")[k]);
    CHECK(row[1] == std::to_string(k + 1));
    const double score = std::stod(list.at("p_hidden")[k]);
    CHECK(row[2] == (is_naive ? fmt::format("{:.3f}", score) : report::whole_percent(score)));
    CHECK_THAT(row.dump(), Contains(reason.substr(0, reason.rfind(':'))));
  }
  const auto chances = numbers_of(list.at("p_hidden"));
  const double cases = std::accumulate(chances.begin(), chances.begin() + 100, 0.0);
  CHECK(page["yield"].get<std::string>().empty() == is_naive);
  if (!is_naive) {
    const auto [low, high] = ends_in(page["yield"]);
    CHECK((low <= cases && cases <= high + 0.5));
  }

  CHECK(page["commands"].size() == (summary.contains("verified") ? 5 : 4));
  for (const std::string line : page["commands"])
    CHECK_NOTHROW(succeed(*this, "cd out && " + line));
}

TEST_CASE_METHOD(Reported, "checked rows tell a planted gap from a column that has none") {
  succeed(*this, with_column("side", "(NR % 2 ? \"left\" : \"right\")") + fit + "--by side,region" +
                     review);
  const json verdicts =
      opened(R"([...document.querySelectorAll(".column > p")].map((p) => p.textContent))");
  CHECK_THAT(verdicts[0], Contains("region is west") && Contains("unlikely to be chance"));
  CHECK_THAT(verdicts[1], Contains("side") && Contains("too few"));
}

TEST_CASE_METHOD(Reported, "each chart has a table of its figures, in the words of its axes") {
  const json summary = run(fit + roles + "--by region");
  const json tables =
      opened(R"(Object.fromEntries([...document.querySelectorAll(".chart canvas")].map(
    ({ id }) => [id, cells(document.querySelector(`.chart:has(#${id}) + .figures table`))])))");
  const auto figure = [](double share) { return fmt::format("{:.3g}", 100 * share); };
  const json& reading = summary["prevalence"]["assumptions"][0];
  CHECK(tables["prevalence-chart"][0] == json{"Assumption", "Prevalence", "Interval"});
  CHECK(tables["prevalence-chart"][1] ==
        json{reading["name"], figure(reading["estimate"]) + "%",
             figure(reading["interval"][0]) + "% to " + figure(reading["interval"][1]) + "%"});
  CHECK(tables["groups-0-chart"][0] ==
        json{"region", "Share of positives that are missed", "Interval"});
  CHECK(tables["groups-0-chart"].size() == 4);
  const json& driver = *std::ranges::find(summary["drivers"], "region",
                                          [](const json& each) { return each["column"]; });
  const json& effect = driver["propensity"];
  CHECK(tables["propensity-chart"][1] ==
        json{fmt::format("region: {} → {}", effect["from"].get<std::string>(),
                         effect["to"].get<std::string>()),
             figure(effect["effect"])});
  // Ten bins, and not the ends of the diagonal.
  CHECK(tables["calibration-chart"].size() == 11);
}

TEST_CASE_METHOD(Reported, "the list can be searched, sorted and lengthened") {
  run(fit + roles + "--top 200");
  const json seen = opened(R"js((async () => {
    const list = document.getElementById("list");
    const ids = () => cells(list.querySelector("table")).slice(1).map(([id]) => id);
    const set = (tag, value, event) => Object.assign(list.querySelector(tag), { value }).dispatchEvent(new Event(event));
    const grow = () => { while (!list.querySelector(".more").hidden) list.querySelector(".more").click(); return ids(); };
    const all = grow();
    set("select", 0, "change");
    const sorted = ids();
    list.querySelector("thead th").click();
    const reversed = ids();
    set("select", 1, "change");
    set("input", "REGION = west", "input");
    const found = grow();
    set("input", "", "input");
    set("input[type=number]", 100, "input");
    let saved;
    URL.createObjectURL = (blob) => ((saved = blob), "");
    HTMLAnchorElement.prototype.click = () => {};
    list.querySelector(".save").click();
    return { all, sorted, reversed, found, top: ids(), saved: await saved.text(), clipped: clipped(), link: document.querySelector("#top a").getAttribute("href") };
  })())js",
                           GENERATE(390, 1100));
  const auto list = columns_of(read("out/hidden.csv"));
  auto ids = list.at("id");
  std::vector<std::string> western;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    if (list.at("region")[k] == "west") western.push_back(ids[k]);
  }
  CHECK(western.size() > 20);
  CHECK(seen["found"] == western);
  CHECK(seen["all"] == ids);
  CHECK(seen["top"] == std::vector(ids.begin(), ids.begin() + 100));
  CHECK(seen["saved"] == succeed(*this, "head -101 out/hidden.csv"));
  std::ranges::sort(ids);
  CHECK(seen["sorted"] == ids);
  std::ranges::reverse(ids);
  CHECK(seen["reversed"] == ids);
  CHECK(seen["clipped"] == json::array());
  CHECK(seen["link"] == "hidden.csv");
}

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
  const json page = opened(probe);
  CHECK(page["errors"] == json::array());
  CHECK(page["list"].empty());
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

TEST_CASE_METHOD(Reported, "a table that was sampled has a page that agrees with itself") {
  write("data.csv", patients_csv(150'000));
  const json summary =
      run(fit +
          "--method elkan_noto --memory 256MB --set analysis.rows=3000 --set analysis.resamples=5");
  REQUIRE(summary.contains("sample"));
  const json page = opened(probe, 390);
  REQUIRE(page["errors"] == json::array());
  CHECK_THAT(page["opening"], Contains("weighted sample"));
  check_statements(page, summary);
  CHECK(page["list"][0][1] == "1");
}

TEST_CASE_METHOD(Reported, "paper shows what the folds hold, and the screen is left as it was") {
  run(fit);
  const json seen = opened(R"js((() => {
    const shown = () => [...document.querySelectorAll(".column h3")].filter((each) => each.checkVisibility()).length;
    return ["", "beforeprint", "afterprint"].map((event) => (dispatchEvent(new Event(event)), shown()));
  })())js");
  CHECK(seen == json{2, 3, 2});
}

TEST_CASE_METHOD(
    Reported, "found.csv has the confirmed cases, and neither lingers nor replaces a user's file") {
  const std::string known = fit + "--no-report --known k";
  succeed(*this, with_column("k", "(NR % 20 ? \"\" : $6)") + known);
  CHECK(succeed(*this, "tail -n +2 out/found.csv | cut -d, -f1-3") ==
        succeed(*this, R"(awk -F, '$7 == 1 && $5 == 0 {print $1 ",known," $2}' data.csv)"));
  run(fit + "--no-report --ignore y,k");
  CHECK_FALSE(std::filesystem::exists(*this / "out/found.csv"));
  write("out/found.csv", "mine\n");
  run(fit + "--no-report --ignore y,k");
  CHECK_THAT(run(known)["warnings"].dump(), Contains("skipped found.csv"));
  CHECK(read("out/found.csv") == "mine\n");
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

TEST_CASE("a large estimate has three figures") {
  CHECK(rough(9'999.4) == "9,999");
  CHECK(rough(22'345'678) == "22,300,000");
}

TEST_CASE("rounded parts add up to the rounded whole") {
  CHECK(report::apportioned({1.4, 1.45, 1.3}, 4.15) == std::vector<double>{1, 2, 1});
  CHECK(report::apportioned({0.6, 0.7, 2.8}, 4.1) == std::vector<double>{0, 1, 3});
  CHECK(report::apportioned({2, 0, 5}, 7) == std::vector<double>{2, 0, 5});
}

TEST_CASE_METHOD(Reported, "every table is saved as CSV, with the summary's figures") {
  succeed(*this, "sed -i 's/,west,/,=1+1,/' data.csv && " + fit + "--by region" + review);
  const json summary = json::parse(read("out/summary.json"));
  const json seen = opened(R"js(await (async () => {
    const saved = [];
    URL.createObjectURL = (blob) => (saved.push(blob), "");
    HTMLAnchorElement.prototype.click = () => {};
    for (const button of document.querySelectorAll("button.csv, button.save")) button.click();
    return {
      errors, tables: document.querySelectorAll("table").length,
      methods: document.querySelector("#methods p:last-child").textContent,
      saved: await Promise.all(saved.map((blob) => blob.text())),
    };
  })())js");
  REQUIRE(seen["errors"] == json::array());
  CHECK(seen["saved"].size() == seen["tables"]);
  CHECK(seen["methods"] == summary["methods"]);
  CHECK_THAT(seen["saved"][0], Contains("\n'=1+1,"));
  const auto groups = columns_of(seen["saved"][1]);
  CHECK(groups.at("region")[0] == "'=1+1");
  for (std::size_t g = 0; g < groups.at("region").size(); ++g) {
    const json& prevalence = summary["groups"][g]["prevalence"];
    CHECK(prevalence["estimate"] == Approx(std::stod(groups.at("prevalence")[g])));
    CHECK(prevalence["interval"][0] == Approx(std::stod(groups.at("prevalence_low")[g])));
    CHECK(prevalence["interval"][1] == Approx(std::stod(groups.at("prevalence_high")[g])));
  }
}
