// Experiments that play a review against the truth.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "experiments/measures.hpp"
#include "propense/random.hpp"
#include "support/browser.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

struct Played : Workplace {
  void plan(const std::string& table, const std::string& roles, const std::string& rest) const {
    write("t.csv", table);
    write("e.yaml",
          fmt::format("version: 1\nexperiment: {{data: [{{file: t.csv, truth: y, {}}}], {}}}\n",
                      roles, rest));
  }
  nlohmann::json play(const std::string& more = "") const {
    return run("propense run e.yaml --out out " + more);
  }
  double mean_of(const std::string& metric, const std::string& method) const {
    const auto columns = columns_of(read("out/results.csv"));
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < columns.at("value").size(); ++i) {
      if (columns.at("metric")[i] != metric || columns.at("method")[i] != method) continue;
      sum += std::stod(columns.at("value")[i]);
      ++count;
    }
    return sum / count;
  }
};

// Of 400 rows, the 100 with the highest x are positive, and every other one of those is labeled.
std::string separable_csv() {
  std::string text = "x,s,y\n";
  for (int i = 0; i < 400; ++i)
    text += fmt::format("{},{:d},{:d}\n", i / 100.0 + (i >= 300 ? 2 : 0), i >= 300 && i % 2 == 0,
                        i >= 300);
  return text;
}

}  // namespace

TEST_CASE_METHOD(Played, "a played review's figures are those of its order of reading") {
  // A round of 10 takes 9 rows by rank, so one round and then the ranking is nearly the best order.
  plan(separable_csv(), "label: s",
       "review: {goal: find, rows: 10, rounds: 1, recall: 0.9}, repeats: 3");
  CHECK(play()["cells"] == 3);
  const double found = mean_of("found", "auto");
  CHECK(found >= 9);
  CHECK(mean_of("found_unaided", "auto") == 10);
  CHECK(mean_of("read_at_recall", "auto") == Approx((40 + 10 - found) / 350));
  CHECK(mean_of("loss", "auto") <= 1.0 / 300);
  CHECK(play()["reused"] == 3);
  CHECK(play("--set experiment.review.recall=0.8")["reused"] == 0);

  play(
      "--set experiment.review.goal=estimate --set experiment.review.rows=0.5 "
      "--set experiment.review.rounds=3");
  CHECK(mean_of("found", "auto") == 50);
  CHECK(mean_of("count_error", "auto") == Approx(0).margin(1e-9));
  CHECK(mean_of("coverage", "auto") == 1);
}

TEST_CASE_METHOD(Played, "a played review does not depend on the threads, and draws its curves") {
  plan(patients_csv(500), "id: id, ignore: [diagnosed]",
       "labels: [{use: constant, c: 0.3}], methods: [elkan_noto], repeats: 2, review: {goal: find, "
       "rows: 0.2, choosers: [neyman, {use: likeliest, chance_share: [0.1, 0.5]}]}");
  play("--threads 1");
  const std::string alone = read("out/results.csv");
  succeed(*this, "rm -r out");
  play("--threads 3");
  CHECK(read("out/results.csv") == alone);
  CHECK(mean_of("loss", "likeliest chance_share=0.1") < mean_of("loss", "neyman"));
  CHECK_THAT(read("out/results.html"), Catch::Contains("2 reviews with the goal find"));
  const auto page =
      nlohmann::json::parse(in_browser(read("out/results.html"), R"js(unfold().then(() => ({
    errors,
    curves: Array.from(document.querySelectorAll('canvas[aria-label^="Recall against"]'), (canvas) =>
      Chart.getChart(canvas).data.datasets.map(({ data }) => data.map(({ y }) => y))),
  })))js"));
  CHECK(page["errors"].empty());
  REQUIRE(page["curves"].size() == 1);
  REQUIRE(page["curves"][0].size() == 3);
  for (const std::vector<double> curve : page["curves"][0]) {
    CHECK(curve.front() == Approx(0.3).margin(0.1));
    CHECK(std::ranges::is_sorted(curve));
    CHECK(curve.back() == 1);
  }
}

TEST_CASE_METHOD(Played, "the default corrector finds a kind of positive that no line sets apart") {
  Random random(1);
  std::string table = "a,b,c,s,y\n";
  for (int i = 0; i < 3000; ++i) {
    const double a = random.normal();
    const double b = random.normal();
    const double c = random.normal();
    const bool is_seen = c > 1.9;
    table += fmt::format("{},{},{},{:d},{:d}\n", a, b, c, is_seen && i % 4 > 0,
                         is_seen || std::hypot(a, b) < 0.6);
  }
  plan(table, "label: s",
       "review: {rows: 100, rounds: 3, correctors: [kernel_correction, logistic_correction]}, "
       "metrics: [loss], repeats: 3");
  play();
  CHECK(mean_of("loss", "kernel_correction") < 0.1);
  CHECK(mean_of("loss", "logistic_correction") > 0.25);
}

TEST_CASE_METHOD(Played, "the default corrector learns rare words from three known rows") {
  Random random(2);
  std::string table = "note,s,y\n";
  for (int i = 0; i < 1000; ++i) {
    const bool is_positive = i % 20 == 0;
    for (int word = 0; word < 40; ++word) {
      const bool is_telling = random.bernoulli(is_positive ? 0.15 : 0.01);
      table += fmt::format("{}{} ", is_telling ? "t" : "w",
                           std::floor(random.uniform(0, is_telling ? 60 : 800)));
    }
    table += fmt::format(",{:d},{:d}\n", is_positive && i < 60, is_positive);
  }
  plan(table, "label: s, text: [note]",
       "review: {goal: find, rows: 20, rounds: 5, correctors: [kernel_correction, "
       "logistic_correction]}, repeats: 2");
  play();
  const double found = mean_of("found", "kernel_correction");
  CHECK(found > 1.3 * mean_of("found", "logistic_correction"));
  CHECK(found > 1.3 * mean_of("found_unaided", "kernel_correction"));
}

TEST_CASE_METHOD(Played, "a review that cannot be played is refused") {
  plan(separable_csv(), "label: s", "review: {rows: 10}");
  for (const auto& [change, message] : std::vector<std::pair<std::string, std::string>>{
           {"review.rows=1.5", "a number of rows"},
           {"review.rounds=0", "experiment.review.rounds"},
           {"review.recall=95", "at most 1"},
           {"review.goal=fnid", "there is no goal"},
           {"review.choosers=logistic", "expected a chooser"},
           {"review.choosers=[neyman, neyman]", "listed twice"},
           {"methods=oracle", "only from the answers"},
           {"test_fraction=0.3", "the whole table"},
           {"metrics=[auc]", "a review has none"}})
    refuses("propense run e.yaml --out out --set 'experiment." + change + "'", message);
}

TEST_CASE("precision among the top leaves out labeled rows, and shares ties") {
  const std::vector<double> score{0.9, 0.8, 0.5, 0.5, 0.5, 0.1};
  experiments::Answers answers{.classes = {1, 1, 1, 0, 0, 1}, .labels = {1, 0, 0, 0, 0, 0}};
  answers.counts = answers.class_counts = answers.label_counts = std::vector<double>(6, 1);
  for (const auto& [top, precision] : {std::pair(1, 1.0), {2, 2.0 / 3}, {4, 0.5}, {100, 0.6}}) {
    answers.top = top;
    CHECK(experiments::measure({score, {}, score}, answers).at("precision_at_k") ==
          Approx(precision));
  }
}
