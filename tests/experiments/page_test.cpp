// results.html, in a browser.
#include "experiments/page.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "experiments/paired_tests.hpp"
#include "made_up.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "support/browser.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using experiments::MadeUp;
using experiments::Values;
using nlohmann::json;

namespace {

// All that the page shows once everything is unfolded: its tables, and what each chart has drawn.
const std::string everything = R"js(unfold().then(() => ({
  errors,
  clipped: clipped(),
  broken: broken(),
  opening: document.querySelector("#answer").textContent,
  openingTop: document.querySelector(".lead").getBoundingClientRect().bottom,
  text: document.querySelector("main").textContent,
  tables: Array.from(document.querySelectorAll("table.results"), (table) =>
    ({ ...table.dataset, cells: cells(table) })),
  charts: Array.from(document.querySelectorAll(".chart canvas"), (canvas) => {
    const chart = Chart.getChart(canvas);
    const isFlat = chart.options.indexAxis === "y";
    return {
      ...canvas.closest("details").querySelector("table.results").dataset,
      kind: canvas.closest(".ranks") ? "ranks" : isFlat ? "points" : "curves",
      data: canvas.closest(".mean") ? "" : canvas.parentElement.previousSibling.textContent,
      values: chart.data.datasets.map(({ data }) => data.map((point) => (isFlat ? point.x : point.y))),
      rows: isFlat ? chart.scales.y.ticks.map(({ label }) => label.join("")) : [],
      labelsFit: !isFlat || chart.scales.y.width > chart.scales.y._getLabelSizes().widest.width,
      isInked: chart.ctx.getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0),
      cells: cells(document.getElementById(canvas.getAttribute("aria-details")).querySelector("table")),
    };
  }),
})))js";

// Means computed afresh from results.csv.
class Means {
 public:
  explicit Means(const std::string& csv) {
    auto columns = columns_of(csv);
    for (std::size_t i = 0; i < columns["value"].size(); ++i) {
      values_[{columns["metric"][i], columns["labels"][i], columns["method"][i]}]
             [columns["data"][i]]
                 .push_back(std::stod(columns["value"][i]));
    }
  }

  // Over all data sets if `data` is empty. NaN if there is no value.
  double of(const std::string& metric, const std::string& labels, const std::string& method,
            const std::string& data) const {
    const auto found = values_.find({metric, labels, method});
    if (found == values_.end()) return std::nan("");
    Values means;
    for (const auto& [name, values] : found->second) {
      if (data.empty() || name == data) means.push_back(mean(values));
    }
    return mean(means);
  }

 private:
  static double mean(const Values& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  }

  std::map<std::array<std::string, 3>, std::map<std::string, Values>> values_;
};

const json& table_like(const json& results, const json& shown) {
  const json& tables = results.at("tables");
  const auto found = std::ranges::find_if(tables, [&](const json& table) {
    return table["metric"] == shown["metric"] && table["labels"] == shown["labels"];
  });
  REQUIRE(found != tables.end());
  return *found;
}

void check_cell(const std::string& text, const json& value, int decimals, const json& entry) {
  if (value.is_null()) {
    CHECK((text.empty() || (text == "failed" && entry["failed"] > 0)));
    return;
  }
  CHECK(text.starts_with(fmt::format("{:.{}f}", value.get<double>(), decimals)));
  CHECK(text.ends_with("†") == (entry["p_value"].is_number() && entry["p_value"] < 0.05));
  CHECK(text.ends_with("?") == (entry["standing"] == "too_few"));
}

void check_table(const json& shown, const json& table) {
  const json& cells = shown["cells"];
  for (std::size_t k = 0; k < table["methods"].size(); ++k) {
    CHECK(cells[0][k + 1] == table["methods"][k]);
    for (std::size_t row = 0; row < table["rows"].size(); ++row) {
      const json& entry = table["rows"][row]["entries"][k];
      check_cell(cells[row + 1][k + 1], entry["mean"], 3, entry);
    }
    if (cells.back()[0] != "average rank") continue;
    check_cell(cells.back()[k + 1], table["overall"][k]["rank"], 2, table["overall"][k]);
  }
}

void check_point(const json& drawn, const std::string& text, double expected) {
  REQUIRE(drawn.is_null() == std::isnan(expected));
  if (drawn.is_null()) return;
  CHECK(drawn.get<double>() == Approx(expected).margin(1e-12));
  CHECK(std::abs(std::stod(text) - expected) < 0.00051);
}

// Both what is drawn and the table under it.
void check_chart(const json& chart, const json& table, const Means& means) {
  CAPTURE(chart);
  CHECK(chart["isInked"] == true);
  CHECK(chart["labelsFit"] == true);
  const json& cells = chart["cells"];
  const json& methods = table["methods"];
  const std::string labels = chart["labels"];
  for (std::size_t i = 1; i < cells.size(); ++i) {
    if (chart["kind"] == "curves") {
      const auto setting = fmt::format("{} c={}", labels, cells[i][0].get<std::string>());
      for (std::size_t k = 0; k < methods.size(); ++k) {
        check_point(chart["values"][k][i - 1], cells[i][k + 1],
                    means.of(chart["metric"], setting, methods[k], chart["data"]));
      }
    } else if (chart["kind"] == "ranks") {
      const auto k = std::find(methods.begin(), methods.end(), cells[i][0]) - methods.begin();
      CHECK(chart["values"][0][i - 1] == table["overall"].at(k)["rank"]);
    } else if (table["settings"] == 1) {
      check_point(chart["values"][0][i - 1], cells[i][1],
                  means.of(chart["metric"], labels, cells[i][0], chart["data"]));
    }
  }
}

struct Kind {
  std::string name, yaml;
  std::set<std::string> charts;
  std::vector<std::string> opening, explained;
};

const std::string two_sets =
    "data: [{name: few, sampler: {use: artif, rows: 200, columns: 2}},"
    "       {name: more, sampler: {use: artif, rows: 200, columns: 4}}], ";

const std::vector<Kind> kinds{
    {"a sweep over data sets",
     two_sets + "labels: {use: constant, c: [0.6, 0.3]}, repeats: 7, "
                "methods: [oracle, naive, tice, {method: pg, propensity: {posterior: logistic}}]",
     {"curves", "ranks"},
     {"too few data sets", "oracle is trained on the true classes"},
     {"That is the share of the positives that get a label. Here: 0.6, 0.3.",
      "Prior error (lower is better)", "AUC (higher is better)"}},
    {"a sweep of two settings, and one of a method",
     two_sets + "labels: {use: product, k: 2, low: [0.2, 0.3], high: [0.6, 0.8]}, repeats: 2, "
                "methods: {method: naive, learner: {model: {use: logistic, l2: [1, 10]}}}",
     {"points", "ranks"},
     {"averaged over 4 settings"},
     {"l2: ", "Here: 0.6, 0.8."}},
    {"a table's own labels",
     "data: {file: patients.csv, truth: y, label: diagnosed, id: id}, methods: [naive, tice]",
     {"points"},
     {"tice ranks first. It is significantly better than naive."},
     {"own label column"}},
    {"labels from a file",
     "data: {file: line.csv, truth: y}, labels: {file: fixed.csv}, methods: [naive, tice, oracle]",
     {"points"},
     {"too few repeats"},
     {"come from a file"}},
    {"one method",
     two_sets + "labels: constant, methods: naive, repeats: 2",
     {"points"},
     {"There is no winner"},
     {}},
    {"failed cells",
     two_sets +
         "labels: [scaled, {use: constant, c: [1e-9, 0.5]}], methods: [naive, tice], repeats: 2",
     {"points", "curves", "ranks"},
     {"8 runs failed",
      "so there is no average. Taking the 2 settings one by one, first place goes to"},
     {"naive and tice failed in 8 runs, on few and more", "labeled none"}},
    {"nothing but failed cells",
     two_sets + "labels: {use: constant, c: 1e-9}, methods: [naive, tice], repeats: 1",
     {"points"},
     {"Every run failed"},
     {}}};

std::string page_of(const MadeUp& made) { return experiments::results_page(made.results()); }

}  // namespace

TEST_CASE("each kind of experiment gets a page that fits, and whose figures are the results'") {
  const Kind kind = GENERATE(from_range(kinds));
  CAPTURE(kind.name);
  const Scratch folder;
  folder.write("patients.csv", patients_csv(600));
  std::string line = "x,y\n";
  std::string fixed = "row,split,s\n";
  for (int row = 0; row < 200; ++row) {
    line += fmt::format("{},{}\n", row % 2 + row % 7 / 10.0, row % 2);
    fixed += fmt::format("{},{},{}\n", row, row < 150 ? "train" : "test", int{row % 6 == 1});
  }
  folder.write("line.csv", line);
  folder.write("fixed.csv", fixed);
  folder.write("study.yaml", "experiment: {" + kind.yaml + "}");
  const json results = json::parse(shell(folder, "propense run study.yaml --out . --json").out);
  const Means means(folder.read("results.csv"));

  for (const int width : {390, 1280}) {
    CAPTURE(width);
    const json page = json::parse(in_browser(folder.read("results.html"), everything, width));
    REQUIRE(page["errors"] == json::array());
    CHECK(page["clipped"] == json::array());
    CHECK(page["broken"] == json::array());
    CHECK(page["openingTop"] < 400);
    std::string opening = page["opening"];
    std::ranges::replace(opening, '\n', ' ');
    CHECK_THAT(opening, Contains(results["tables"][0]["verdict"]));
    for (const auto& words : kind.opening) CHECK_THAT(opening, Contains(words));
    for (const auto& words : kind.explained) CHECK_THAT(page["text"], Contains(words));

    CHECK(page["tables"].size() == results["tables"].size());
    for (const json& shown : page["tables"]) check_table(shown, table_like(results, shown));
    std::set<std::string> charts;
    bool has_mean = false;
    for (const json& chart : page["charts"]) {
      check_chart(chart, table_like(results, chart), means);
      charts.insert(chart["kind"].get<std::string>());
      has_mean = has_mean || chart["data"].get<std::string>().empty();
    }
    CHECK(charts == kind.charts);
    CHECK(has_mean == (results["tables"][0]["rows"].size() > 1));
  }
}

TEST_CASE(
    "a significant result reads so in every place, and an open one says what would settle it") {
  const Values best{0.90, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97};
  const Values close{0.88, 0.92, 0.89, 0.95, 0.90, 0.96, 0.94, 0.97};
  const Values poor{0.50, 0.52, 0.54, 0.56, 0.58, 0.60, 0.62, 0.64};
  const auto opened = [](const MadeUp& made) {
    return json::parse(in_browser(page_of(made), everything, 390));
  };

  const json settled = opened({{"best", "poor"}, {{best, poor}}});
  CHECK_THAT(settled["opening"],
             Contains("best ranks first. It is significantly better than poor."));
  CHECK_THAT(settled["text"], Contains("bestYes") && !Contains("settle"));
  CHECK(settled["tables"][0]["cells"][1][2].get<std::string>().ends_with("†"));

  // The gaps have the mean 0.00875 and the deviation 0.0217, so with three pairs it takes
  // ((2.394 + 0.842) * 0.0217 / 0.00875)^2 / 0.955 = 67.3 repeats.
  const json open = opened({{"best", "close", "poor"}, {{best, close, poor}}});
  CHECK_THAT(open["opening"],
             Contains("significantly better than poor") && Contains("lead over close is not") &&
                 Contains("so many repeats would settle it: about 68 against close."));
  CHECK_THAT(open["text"], Contains("Against 1 of 2"));
  CHECK_THAT(
      opened({{"best", "close", "poor"}, std::vector(2, std::vector{best, close, poor})})["text"],
      Contains("Repeats that would settle set1: about 68 against close."));
}

TEST_CASE("so many repeats as are said to settle a comparison do so four times in five") {
  Random random(1);
  const auto gaps = [&](std::size_t count) {
    Values drawn(count);
    for (double& gap : drawn) gap = 0.4 + random.normal();
    return drawn;
  };
  const double told = experiments::differences_to_settle(Values{1.4, -0.6, 0.4}, 1);
  int settled = 0;
  for (int trial = 0; trial < 1000; ++trial)
    settled += experiments::signed_rank_test(gaps(told)).p_value < 0.05 ? 1 : 0;
  CHECK(settled == Approx(800).margin(50));
}

TEST_CASE("long and unruly names are shown whole, as text, on a phone") {
  const std::vector<std::string> names{"two_models posterior=gp inducing=256 kernel=matern",
                                       std::string(70, 'W'),
                                       "<img src=x onerror=alert(1)>",
                                       "gpj.\xe2\x80\xaetxt\xe2\x80\xac\x1b",
                                       "e",
                                       "f",
                                       "g",
                                       "h"};
  std::vector<Values> accuracy(names.size());
  for (std::size_t k = 0; k < names.size(); ++k) accuracy[k] = {0.9 - 0.1 * k, 0.91 - 0.1 * k};
  const json page =
      json::parse(in_browser(page_of({names, std::vector(12, accuracy)}), everything, 390));
  REQUIRE(page["errors"] == json::array());
  CHECK(page["clipped"] == json::array());
  CHECK_THAT(page["text"], Contains(names[2]) && Contains(R"(gpj.\u202etxt\u202c\x1b)"));
  CHECK_THAT(page.dump(), !Contains("\xe2\x80\xae"));
  REQUIRE(page["charts"].size() == 14);
  for (const json& chart : page["charts"]) {
    CHECK(chart["labelsFit"] == true);
    std::string drawn;
    for (const json& row : chart["rows"]) drawn += row;
    std::erase(drawn, ' ');
    CHECK_THAT(drawn,
               Contains("two_modelsposterior=gpinducing=256kernel=matern") && Contains(names[1]));
  }
  CHECK(
      page["charts"][0]["cells"][8][2].get<std::string>().starts_with(names[0] + ", " + names[1]));
}

TEST_CASE("a page and its charts follow the reader's theme, and are light on paper") {
  // The lightness, from 0 to 255, of the background, the text, and the labels drawn on a chart.
  const std::string probe = R"js((() => {
    const grey = (colour) => Number(colour.match(/\d+/g)[1]);
    const look = () => {
      const chart = Chart.getChart(document.querySelector(".chart canvas"));
      const { data } = chart.ctx.getImageData(0, 0, chart.chartArea.left, chart.canvas.height);
      const solid = data.filter((_, i) => i % 4 === 1 && data[i + 2] > 200);
      const { backgroundColor, color } = getComputedStyle(document.body);
      return [grey(backgroundColor), grey(color), solid.reduce((a, b) => a + b, 0) / solid.length];
    };
    const screen = look();
    dispatchEvent(new Event("beforeprint"));
    const paper = look();
    dispatchEvent(new Event("afterprint"));
    return { errors, screen, paper, after: look(), tables: document.querySelectorAll(".figures").length };
  })())js";
  const Theme theme = GENERATE(Theme::light, Theme::dark);
  const json page =
      json::parse(in_browser(page_of({{"first", "second"}, {{{0.5}, {0.6}}}}), probe, 390, theme));
  REQUIRE(page["errors"] == json::array());
  const auto is_light = [](const json& look) {
    return look[0] > 240 && look[1] < 60 && look[2] < 60;
  };
  const auto is_dark = [](const json& look) {
    return look[0] < 40 && look[1] > 200 && look[2] > 200;
  };
  CAPTURE(page);
  CHECK((theme == Theme::dark ? is_dark(page["screen"]) : is_light(page["screen"])));
  CHECK(is_light(page["paper"]));
  CHECK(page["after"] == page["screen"]);
  CHECK(page["tables"] == 1);
}

TEST_CASE("every metric is explained") {
  for (const auto& metric : experiments::built_in_metrics()) CHECK(metric.meaning.ends_with("."));
}

TEST_CASE("overrides of direction are spelt out, and right-to-left letters are left alone") {
  const auto three_bytes = [](unsigned code) {
    return std::string{'\xe2', static_cast<char>(0x80 | (code >> 6 & 0x3f)),
                       static_cast<char>(0x80 | (code & 0x3f))};
  };
  // Unicode's line and paragraph separators, embeddings, overrides and isolates.
  for (const unsigned code :
       {0x2028, 0x2029, 0x202a, 0x202b, 0x202c, 0x202d, 0x202e, 0x2066, 0x2067, 0x2068, 0x2069}) {
    CHECK(runtime::printable("a" + three_bytes(code), true) == fmt::format("a\\u{:x}", code));
  }
  const std::string kept =
      "שלום † " + three_bytes(0x2027) + three_bytes(0x202f) + three_bytes(0x2070);
  CHECK(runtime::printable(kept) == kept);
}

TEST_CASE("the terminal gets no override or control, and --json keeps the name") {
  const Scratch folder;
  folder.write("study.yaml", R"(experiment: {labels: constant, methods: naive, repeats: 1,
    data: {name: "a\u202Eb\u009B2J\x7F", sampler: {use: artif, rows: 100, columns: 2}}})");
  const std::string override_mark{'\xe2', '\x80', '\xae'};
  const std::string tables = succeed(folder, "propense run study.yaml");
  const std::string printed = succeed(folder, "propense run study.yaml --json");
  CHECK_THAT(tables, Contains(R"(a\u202eb)"));
  CHECK_THAT(tables + printed,
             !Contains(override_mark) && !Contains("\xc2\x9b") && !Contains("\x7f"));
  CHECK(json::parse(printed)["tables"][0]["rows"][0]["data"] == "a" + override_mark +
                                                                    "b\xc2\x9b"
                                                                    "2J\x7f");
}
