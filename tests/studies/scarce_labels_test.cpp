// Tables whose labels are very few, or missing from a whole group, fitted with the defaults.
#include <set>

#include "reviewer.hpp"
#include "support/catch.hpp"
#include "support/places.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

// Of 600 documents the first 30 are relevant, and draw a tenth of their words from a topic.
struct Documents : Workplace {
  static constexpr int rows = 600;
  static constexpr int relevant = 30;
  std::vector<std::set<int>> words;

  void write_table(int known, std::uint64_t seed) {
    Random random(seed);
    words.assign(rows, {});
    std::string csv = "id,text,s,y\n";
    for (int row = 0; row < rows; ++row) {
      csv += fmt::format("D{},", row);
      for (int place = 0; place < 60; ++place) {
        const bool is_topical = row < relevant && random.bernoulli(0.1);
        const auto word = static_cast<int>(is_topical ? 300 + random.below(60)
                                                      : std::pow(2000, random.uniform()));
        words[row].insert(word);
        csv += fmt::format("w{} ", word);
      }
      csv += fmt::format(",{:d},{:d}\n", row < known, row < relevant);
    }
    write("t.csv", csv);
  }

  // Of the summed cosines with the known documents, on words that are weighted by their rarity.
  double auc_of_similarity(int known) const {
    std::map<int, double> count;
    for (const auto& own : words) {
      for (const int word : own) ++count[word];
    }
    const auto dot = [&](int one, int other) {
      double sum = 0;
      for (const int word : words[one])
        sum += words[other].contains(word) ? std::pow(1 + std::log(rows / count[word]), 2) : 0;
      return sum;
    };
    std::vector<double> scores(rows);
    for (int row = known; row < rows; ++row) {
      for (int seed = 0; seed < known; ++seed)
        scores[row] += dot(row, seed) / std::sqrt(dot(row, row) * dot(seed, seed));
    }
    double wins = 0;
    for (int one = known; one < relevant; ++one) {
      for (int other = relevant; other < rows; ++other) wins += scores[one] > scores[other] ? 1 : 0;
    }
    return wins / ((relevant - known) * (rows - relevant));
  }
};

// A column in which the people for whom `is_in_hole` holds are never labeled.
struct HoleKind {
  std::string named;
  std::function<std::string(int number)> cell;
  std::function<bool(int number)> is_in_hole;
};

std::string day_of(int number) {
  return fmt::format("2024-{:02}-{:02}", 1 + number % 10, 1 + number / 10 % 28);
}

const std::vector<HoleKind> hole_kinds{
    {"'north'",
     [](int k) {
       return std::array{"north", "south", "west"}[k % 3];
     },
     [](int k) { return k % 3 == 0; }},
    {" to 2024-10-28", day_of, [](int k) { return k % 10 >= 6; }},
    {" to 2024-07-28", day_of, [](int k) { return k % 10 >= 3 && k % 10 < 7; }},
    {"blank", [](int k) { return k % 3 == 0 ? "" : std::to_string(k % 7); },
     [](int k) { return k % 3 == 0; }}};

struct Holes : Reviewer {
  json fit_with(const HoleKind& kind, const std::string& flags = "") {
    all = people(3000);
    for (Person& one : all) one.s = one.s && !kind.is_in_hole(one.number);
    write("t.csv",
          table_of(all, ",where", [&](const Person& one) { return "," + kind.cell(one.number); }));
    return run("propense fit t.csv --label s --id id --out out " + flags);
  }
};

}  // namespace

TEST_CASE_METHOD(Documents, "a few known documents rank the others as well as similarity does") {
  const int known = GENERATE(1, 2, 3, 6);
  double gain = 0;
  for (int seed = 1; seed <= 4; ++seed) {
    write_table(known, seed);
    const json summary = run("propense fit t.csv --label s --id id --text text --truth y");
    CHECK_FALSE(has_notice(summary, "skipped"));
    gain += summary["truth"]["hidden_auc"].get<double>() - auc_of_similarity(known);
  }
  CHECK(gain >= 0);
  succeed(*this, "propense predict propense-out t.csv --out again.csv");
  CHECK(columns_of(read("again.csv")).at("p_positive") ==
        columns_of(read("propense-out/scores.csv")).at("p_positive"));
}

TEST_CASE_METHOD(Reviewer,
                 "one labeled row is enough to start, and too few for a likeliest count") {
  const int known = GENERATE(1, 2, 4, 7);
  int kept = 0;
  for (Person& one : all) one.s = one.s && one.a + one.b > 1.5 && ++kept <= known;
  write("t.csv", table_of(all, ",y", [](const Person& one) { return one.y ? ",1" : ",0"; }));
  const json summary = run("propense fit t.csv --label s --id id --truth y --out out");
  CHECK(summary["truth"]["hidden_auc"] > 0.7);
  CHECK(summary["prevalence"]["has_own_count"] == false);
  CHECK(holds(summary["prevalence"]["range"], share_of(all)));
  CHECK_THAT(summary["overview"].get<std::string>(), !Contains("about"));
  CHECK_THAT(read("out/report.html"), !Contains("the count is about"));
  const json quick = run("propense fit t.csv --label s --id id --ignore y --no-report");
  CHECK(quick["prevalence"]["has_own_count"] == false);
  CHECK_THAT(quick["overview"].get<std::string>(), !Contains("about"));
  CHECK_THAT(review("--rows 300")["overview"].get<std::string>(), !Contains("most likely"));

  fill(1);
  const json checked = review();
  CHECK(checked["prevalence"]["has_own_count"] == true);
  CHECK_FALSE(has_notice(checked, "few_labels"));
}

TEST_CASE_METHOD(Holes, "the range spans both readings of a group without labels") {
  const HoleKind kind = GENERATE(from_range(hole_kinds));
  const json summary = fit_with(kind);
  People emptied = all;
  for (Person& one : emptied) one.y = one.y && !kind.is_in_hole(one.number);
  CHECK(holds(summary["prevalence"]["range"], share_of(all)));
  CHECK(holds(summary["prevalence"]["range"], share_of(emptied)));
  CHECK(has_notice(summary, "label_hole"));
  CHECK_THAT(warnings_of(summary),
             Contains("whose 'where' is ") && Contains(kind.named + " is labeled"));

  const json named = fit_with(kind, "--propensity-features where --no-report");
  CHECK(prevalence_of(named) == Approx(share_of(all)).margin(0.035));
  succeed(*this, "propense predict out t.csv --out again.csv");
  CHECK(columns_of(read("again.csv")).at("p_hidden") ==
        columns_of(read("out/scores.csv")).at("p_hidden"));
}

TEST_CASE_METHOD(Holes, "a group that the other columns explain is no hole") {
  write("t.csv", table_of(all, ",kind", [](const Person& one) {
          return one.a < -1.2 && !one.s ? ",low" : ",usual";
        }));
  CHECK_FALSE(has_notice(run("propense fit t.csv --label s --id id"), "label_hole"));
}

TEST_CASE_METHOD(Workplace, "few labels show a year without any, and no hole where a class ends") {
  const std::string tumours = (source_dir() / "configs/examples/wdbc.csv").string();
  succeed(*this, fmt::format("propense simulate '{}' --truth malignant --labels constant "
                             "--set labels.c={} --seed {} --out t.csv",
                             tumours, GENERATE(0.1, 0.3), GENERATE(1, 2, 3, 4)));
  CHECK_FALSE(has_notice(run("propense fit t.csv --label s --ignore true_propensity,malignant"),
                         "label_hole"));

  Random random(1);
  std::string csv = "a,year,s\n";
  for (int row = 0; row < 1000; ++row) {
    const double a = random.normal();
    const bool is_labeled = row % 5 < 3 && a > 0.5 && random.bernoulli(0.4);
    csv += fmt::format("{:.3f},{},{:d}\n", a, 2020 + row % 5, is_labeled);
  }
  write("years.csv", csv);
  const json summary = run("propense fit years.csv --label s");
  CHECK(summary["labeled"] < 100);
  CHECK_THAT(warnings_of(summary), Contains("whose 'year' is 2023 to 2024"));
}

TEST_CASE_METHOD(Holes, "the first review draws enough from a small hole to decide") {
  const HoleKind small{"", [](int k) { return k % 16 == 0 ? "north" : "south"; },
                       [](int k) { return k % 16 == 0; }};
  fit_with(small);
  CHECK(has_notice(review(GENERATE("--rows 80", "--rows 80 --goal find")), "label_hole"));
  CHECK(std::ranges::count_if(
            ids(1), [&](const auto& id) { return small.is_in_hole(person(id).number); }) >= 12);
  fill(1);
  const json checked = review();
  CHECK(holds(checked["prevalence"]["interval"], share_of(all)));
  CHECK_FALSE(has_notice(checked, "label_hole"));
}

TEST_CASE_METHOD(Reviewer, "the range spans both of the readings that joint cannot tell apart") {
  const json summary = fit("--id id --method joint");
  const double swapped = summary["components"]["propensity"]["swapped_prevalence"];
  CHECK(summary["prevalence"]["assumptions"][1]["estimate"] == Approx(swapped).margin(0.001));
  CHECK(holds(summary["prevalence"]["range"], swapped));
  CHECK(holds(summary["prevalence"]["range"], prevalence_of(summary)));
}

TEST_CASE_METHOD(Reviewer, "labels alone give no verdict on bias without column roles") {
  const json alone = fit("--id id --set analysis.bias_test.constant.propensity=plateau");
  CHECK(alone.at("bias_test").at("p_value").is_null());
  CHECK(fit("--id id --propensity-features c")["bias_test"]["test"] == "likelihood_ratio");
}
