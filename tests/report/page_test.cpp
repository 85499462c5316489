// report.html in a browser, for each kind of fit.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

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
};

const std::vector<Kind> kinds{
    {"labels alone",
     fit,
     {"From ", "not marked in diagnosed", "If the method’s assumption holds", "only checked rows"}},
    {"naive", fit + "--method naive", {"no count of its own"}, {"the count is about"}},
    {"naive without a range",
     fit + "--method naive --set analysis.assumptions=[]",
     {"cannot say how many"}},
    {"a sheet waits",
     fit + "&& propense review out --rows 40",
     {"From ", "waits for 40 of its 40"}},
    {"reviewed",
     fit + "--by region" + review,
     {"rests on 500 checked rows", "where region is west", "unlikely to be chance", "--goal find"},
     {"assumption holds"}},
    {"weighted",
     with_column("w", "10.5 + NR % 7") + fit + "--weight w",
     {"more in the population", "the weights in w"}},
    {"case-control",
     fit + "--design case-control",
     {"unlabeled rows are positive", "separate sample"},
     {"missed"}},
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
    errors, bottom, clipped: clipped(), opening: text("#answer"), lead: text(".lead"), yield: text("#yield"),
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
      CHECK(std::abs(own - (*exact)["missed"].get<double>()) < 1);
      if (whole > 0) CHECK(std::abs(row.back().get<double>() - 100 * own / whole) <= 0.5);
      if (has_labeled) {
        CHECK((*exact)["propensity"] ==
              Approx((*exact)["labeled"].get<double>() / (*exact)["positives"].get<double>()));
      }
      ++exact;
    }
    CHECK(rows == std::round(summary["population"].get<double>()));
    CHECK(missed == std::round(summary["hidden_positives"].get<double>()));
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
    CHECK(page["charts"] >= 4);
    CHECK(page["drawn"] == page["charts"]);
    CHECK(page["tables"] == page["charts"]);
    CHECK(page["groups"].size() == (is_naive ? 0 : 3));
    check_groups(page, summary);
  }
  CHECK(page["bottom"] < 800);
  for (const auto& words : kind.says) CHECK_THAT(page["opening"], Contains(words));
  for (const auto& words : kind.never_says) CHECK_THAT(page["opening"], !Contains(words));
  CHECK_THAT(page["opening"], !Contains("propensity is") && !Contains("prevalence"));
  if (!is_naive) CHECK_THAT(page["opening"], Contains(count(summary["hidden_positives"])));
  if (page["lead"].get<std::string>().starts_with("From ")) {
    const json& range = summary["hidden_range"];
    CHECK_THAT(page["lead"], Contains(count(range[0]) + " to " + count(range[1])));
  }

  REQUIRE(page["list"].size() == 10);
  for (std::size_t k = 0; k < 10; ++k) {
    const json& row = page["list"][k];
    const std::string& reason = list.at("reason_1")[k];
    CHECK(row[0] == list.at("id")[k]);
    CHECK(row[1] == list.at("rank")[k]);
    CHECK(row[2] == report::whole_percent(std::stod(list.at("p_hidden")[k])));
    CHECK_THAT(row.dump(), Contains(reason.substr(0, reason.rfind(':'))));
  }
  const auto chances = numbers_of(list.at("p_hidden"));
  const double cases = std::accumulate(chances.begin(), chances.begin() + 100, 0.0);
  CHECK(Contains("100 rows would find about " + count(cases)).match(page["yield"]) == !is_naive);

  CHECK(page["commands"].size() == 4);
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
  const json seen = opened(R"js((() => {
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
    return { all, sorted, reversed, found: grow(), clipped: clipped(), link: document.querySelector("#top a").getAttribute("href") };
  })())js",
                           GENERATE(390, 1100));
  const auto list = columns_of(read("out/hidden.csv"));
  auto ids = list.at("id");
  std::vector<std::string> western;
  for (std::size_t k = 0; k < ids.size(); ++k) {
    if (Contains("region = west")
            .match(list.at("reason_1")[k] + list.at("reason_2")[k] + list.at("reason_3")[k]))
      western.push_back(ids[k]);
  }
  CHECK(western.size() > 20);
  CHECK(seen["found"] == western);
  CHECK(seen["all"] == ids);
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
  CHECK_THAT(page["yield"], Contains("would find"));
}

TEST_CASE("rounded parts add up to the rounded whole") {
  CHECK(report::apportioned({1.4, 1.45, 1.3}, 4.15) == std::vector<double>{1, 2, 1});
  CHECK(report::apportioned({0.6, 0.7, 2.8}, 4.1) == std::vector<double>{0, 1, 3});
  CHECK(report::apportioned({2, 0, 5}, 7) == std::vector<double>{2, 0, 5});
}
