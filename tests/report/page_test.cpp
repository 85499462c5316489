// report.html in a browser, for each kind of fit.
#include <regex>

#include "report/column_gaps.hpp"
#include "report/numbers.hpp"
#include "reported.hpp"

using namespace propense;
using namespace propense::testing;
using report::count;
using report::rough;

namespace {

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

TEST_CASE("a large estimate has three figures") {
  CHECK(rough(9'999.4) == "9,999");
  CHECK(rough(22'345'678) == "22,300,000");
}

TEST_CASE("rounded parts add up to the rounded whole") {
  CHECK(report::apportioned({1.4, 1.45, 1.3}, 4.15) == std::vector<double>{1, 2, 1});
  CHECK(report::apportioned({0.6, 0.7, 2.8}, 4.1) == std::vector<double>{0, 1, 3});
  CHECK(report::apportioned({2, 0, 5}, 7) == std::vector<double>{2, 0, 5});
}
