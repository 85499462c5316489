// Tables beyond the budget of --memory.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "fitting/ranked_lines.hpp"
#include "propense/random.hpp"
#include "study/study.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

constexpr int large_rows = 150'000;
const std::string fit_in_budget =
    "propense fit t.csv --label s --ignore y --set propensity.posteriors=[logistic] --memory 256MB";

struct LargeTable : Workplace {
  LargeTable() {
    std::string csv = "a,b,side,s,y,checked\n";
    for (std::size_t i = 0; i < large_rows; ++i) {
      csv +=
          fmt::format("{:.4f},{:.4f},{},{},{},{}\n", data.x.values[2 * i], data.x.values[2 * i + 1],
                      i < 50'000 ? "early" : "late", data.s[i], data.y[i],
                      i % 100 == 0 && data.s[i] == 0 ? fmt::format("{}", data.y[i]) : "");
    }
    write("t.csv", csv);
  }

  Simulation data = simulate(
      large_rows, 2, [](auto x) { return sigmoid(4 * x[0] - 2 * x[1] - 4); },
      [](auto) { return 0.3; });
};

}  // namespace

TEST_CASE("lines ranked on disk get the ranks of a sort in memory") {
  const Scratch folder;
  const runtime::ThreadPool pool(1);
  const std::size_t run_lines = GENERATE(7, 5000, 20'000, 50'000);
  fitting::RankedLines lines(folder.path(), run_lines, pool);
  Random random(3);
  Column scores(20'000);
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = random.bernoulli(0.1) ? std::nan("") : static_cast<double>(random.below(500));
    if (!std::isnan(scores[i])) order.push_back(i);
    lines.add(fmt::format("\"line\n{}\"", i), scores[i]);
  }
  CHECK(std::filesystem::is_empty(folder.path()));
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return scores[i]; });
  std::vector<std::string> ranks(scores.size());
  for (std::size_t k = 0; k < order.size(); ++k) ranks[order[k]] = std::to_string(k + 1);
  std::string expected;
  for (std::size_t i = 0; i < scores.size(); ++i)
    expected += fmt::format("\"line\n{}\",{}\n", i, ranks[i]);
  std::string written;
  std::move(lines).write([&](std::string_view text) { written += text; });
  CHECK((written == expected));
}

TEST_CASE("a table beyond the budget is sampled for the fit, and every row is scored and ranked") {
  const LargeTable here;
  const auto summary = here.run(fit_in_budget + " --ignore checked --by side --top 50");
  const auto labeled = std::ranges::count(here.data.s, 1.0);
  CHECK(summary["rows"] == large_rows);
  CHECK(summary["labeled"] == labeled);
  CHECK(summary["sample"]["labeled"] == labeled);
  CHECK(summary["sample"]["rows"] < large_rows * 2 / 3);
  CHECK(summary["population"].get<double>() == Approx(large_rows));
  CHECK(summary["prevalence"]["estimate"].get<double>() == Approx(mean(here.data.y)).margin(0.01));
  CHECK(summary["groups"][0]["rows"].get<double>() == Approx(50'000).epsilon(0.02));
  CHECK_THAT(here.read("propense-out/report.html"),
             Catch::Contains("weighted sample") && Catch::Contains("propense review ."));

  // The scores are those of `predict`, and the list is their top.
  succeed(here, "propense predict propense-out t.csv --out predicted.csv");
  succeed(here, "cut -d, -f1-5 propense-out/scores.csv | cmp - predicted.csv");
  const std::string ranked = "grep -v ,$ propense-out/scores.csv | tail -n +2 | sort -t, -k6,6n";
  succeed(here, ranked + " | LC_ALL=C sort -c -s -t, -k5,5gr");
  CHECK(succeed(here, ranked + " | awk -F, 'NR != $6 {++wrong} END {print NR, wrong + 0}'") ==
        fmt::format("{} 0\n", large_rows - labeled));
  CHECK(succeed(here, ranked + " | sed -n 1,50p | cut -d, -f1") ==
        succeed(here, "tail -n +2 propense-out/hidden.csv | cut -d, -f1"));
  const auto listed = columns_of(here.read("propense-out/hidden.csv"));
  CHECK(std::stod(listed.at("a")[0]) ==
        Approx(here.data.x.values[2 * (std::stoul(listed.at("row")[0]) - 1)]).margin(1e-4));

  succeed(here, "propense run propense-out/pipeline.yaml --threads 1 --out again");
  succeed(here, "cmp again/scores.csv propense-out/scores.csv");
}

TEST_CASE("a sample keeps every checked row, from a column or from a review") {
  const LargeTable here;
  const auto holds_the_truth = [&](const nlohmann::json& summary) {
    REQUIRE(summary.contains("sample"));
    CHECK(summary["prevalence"]["interval_basis"] == "verified_rows");
    CHECK(summary["prevalence"]["estimate"].get<double>() ==
          Approx(mean(here.data.y)).margin(0.02));
  };
  const auto by_column = here.run(fit_in_budget + " --verified checked");
  CHECK(by_column["verified"]["rows"] ==
        std::stoi(succeed(here, "tail -n +2 t.csv | grep -vc ,$")));
  holds_the_truth(by_column);

  succeed(here, fit_in_budget + " --ignore checked --out reviewed");
  for (const auto& [round, request] : {std::pair(1, "--rows 600"), {2, "--rows 100 --goal find"}}) {
    succeed(here, std::string("propense review reviewed ") + request);
    const std::string sheet = fmt::format("reviewed/review/round-{}.csv", round);
    const auto drawn = columns_of(here.read(sheet));
    const auto scores = columns_of(here.read("reviewed/scores.csv"));
    std::string answers = "key,verified\n";
    int at_the_top = 0;
    for (std::size_t k = 0; k < drawn.at("row").size(); ++k) {
      const auto row = std::stoul(drawn.at("row")[k]) - 1;
      answers += fmt::format("{},{}\n", drawn.at("key")[k], here.data.y[row]);
      at_the_top += std::stoi(scores.at("rank")[row]) <= 700 ? 1 : 0;
    }
    // The likeliest rows of the whole table, and not of the sample.
    if (round == 2) CHECK(at_the_top >= 95);
    here.write(sheet, answers);
  }
  const auto reviewed = here.run("propense review reviewed");
  CHECK(reviewed["verified"]["rows"] == 700);
  CHECK(reviewed["review"]["unreached"] == 0);
  CHECK(reviewed["warnings"].dump().find("fitted again") == std::string::npos);
  holds_the_truth(reviewed);
}

TEST_CASE("a budget changes nothing for a table that fits, and says what it cannot do") {
  const LargeTable here;
  here.write("small.csv", patients_csv(300));
  succeed(here,
          "propense fit small.csv --label diagnosed --id id --ignore y --no-report --out free");
  succeed(
      here,
      "propense fit small.csv --label diagnosed --id id --ignore y --no-report --memory '1.5 GiB'");
  succeed(here, "cmp free/scores.csv propense-out/scores.csv");
  for (const char* size : {"2", "10MB", "lots", "2GBs", "-3GB"})
    here.refuses(fmt::format("propense fit t.csv --label s --memory={}", size), "such as 2GB");
  here.refuses("cat t.csv | propense fit - --label s --memory 256MB", "save it as a file");
}

TEST_CASE("a study that could not sample its table again for new answers does so later") {
  const LargeTable here;
  here.run(fit_in_budget + " --ignore checked --no-report");
  auto study = study::Study::open(engine(), here / "propense-out", runtime::Config::map());
  std::vector<study::Reply> replies;
  for (const auto& [place, key] : study.draw({.rows = 50}))
    replies.push_back({.key = key, .verified = here.data.y[place] == 1 ? "yes" : "no"});

  std::filesystem::rename(here / "t.csv", here / "away.csv");
  CHECK_THROWS_AS(study.answer(replies), InputError);
  CHECK_THROWS_AS(study.summary(), InputError);
  std::filesystem::rename(here / "away.csv", here / "t.csv");
  CHECK(study.summary()["review"]["checked"] == 50);
}
