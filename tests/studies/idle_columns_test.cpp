// Columns that say nothing of the class must not move a fit, nor its use on a later table.
#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using nlohmann::json;

TEST_CASE_METHOD(Workplace, "a random category of many levels does not move the estimate") {
  People all = people(20'000);
  Random random(7);
  const auto cell = [&](const Person&) { return fmt::format(",L{}", random.below(400)); };
  write("t.csv", table_of(all, ",k", cell));
  const std::string fit = "propense fit t.csv --label s --id id --no-report --top 0 ";
  CHECK(prevalence_of(run(fit)) == Approx(prevalence_of(run(fit + "--ignore k"))).margin(0.002));
}

TEST_CASE_METHOD(Workplace, "a category of many levels that bears on the class is learned") {
  People all = people(4000);
  for (Person& one : all) {
    one.y = one.number % 100 < 30;
    one.s = one.y && one.c > 0;
    one.c = 0;
  }
  write("t.csv", table_of(all, ",k,y", [](const Person& one) {
          return fmt::format(",L{},{:d}", one.number % 100, one.y);
        }));
  CHECK(run("propense fit t.csv --label s --id id --truth y --no-report")["truth"]["hidden_auc"] >
        0.99);
}

TEST_CASE_METHOD(Workplace, "a later month does not move the estimate of a new table") {
  const auto month =
      GENERATE(std::array{"1", "2", "3", "9"}, std::array{"Jan", "Feb", "Mar", "Apr"},
               std::array{"2024-01-01", "2024-02-01", "2024-03-01", "2025-01-01"});
  People before = people(3000, 1, -4);
  // Labels were a little rarer each month.
  for (Person& one : before) one.s = one.s && one.number / 3 % 10 >= 2 * (one.number % 3);
  write("t.csv", table_of(before, ",month", [&](const Person& one) {
          return fmt::format(",{}", month[one.number % 3]);
        }));
  write("new.csv", table_of(people(3000, 2, -4), ",month",
                            [&](const Person&) { return fmt::format(",{}", month[3]); }));
  const auto estimate = [&](const std::string& flags) {
    run("propense fit t.csv --label s --id id --no-report --prevalence 0.16 " + flags);
    return run("propense estimate propense-out new.csv");
  };
  const json with = estimate("");
  CHECK(has_notice(with, "column_set_aside"));
  CHECK_FALSE(has_notice(with, "columns_drifted"));
  CHECK(prevalence_of(with) == Approx(prevalence_of(estimate("--ignore month"))).margin(0.015));
}

TEST_CASE_METHOD(Workplace, "a new table has no fewer positives than labels") {
  write("t.csv", table_of(people(1000)));
  People unlikely = people(2000, 2);
  std::erase_if(unlikely, [](const Person& one) { return one.a + one.b > -1; });
  for (Person& one : unlikely) one.s = &one - unlikely.data() < 12;
  write("new.csv", table_of(unlikely));
  run("propense fit t.csv --label s --id id --no-report");
  const json result = run("propense estimate propense-out new.csv");
  CHECK(result["positives"] == Approx(12));
  CHECK(result["prevalence"]["interval"][0] == Approx(12.0 / unlikely.size()));
}

TEST_CASE_METHOD(Workplace, "evaluate uses a model's own propensity only if it is asked to") {
  write("t.csv", table_of(people(1000)));
  run("propense fit t.csv --label s --id id --no-report --out m");
  const json plain = run("propense evaluate m t.csv");
  CHECK(plain["weighted"].is_null());
  CHECK(has_notice(plain, "no_propensity_to_weight_by"));
  const json asked = run("propense evaluate m t.csv --propensity-model m");
  CHECK(asked["labels"] == plain["labels"]);
  CHECK(asked["weighted"]["auc"] > plain["labels"]["auc"]);
  CHECK(plain["labels"]["auc"] > 0.8);
}

TEST_CASE_METHOD(Workplace, "networks learn from many dense columns as a logistic model does") {
  constexpr int columns = 400;
  Random random(3);
  std::string csv = "s,y";
  for (int j = 0; j < columns; ++j) csv += fmt::format(",e{}", j);
  for (int row = 0; row < 300; ++row) {
    const bool y = random.bernoulli(0.4);
    csv += fmt::format("\n{:d},{:d}", random.bernoulli(0.5) && y, y);
    const std::array topics{random.normal() + (y ? 2.5 : 0), random.normal(), random.normal()};
    for (int j = 0; j < columns; ++j)
      csv += fmt::format(",{:.3f}", 0.3 * topics[j % 3] + random.normal());
  }
  write("t.csv", csv + "\n");
  const auto auc = [&](const std::string& method) -> double {
    return run("propense fit t.csv --label s --truth y --no-report --top 0 --method " +
               method)["truth"]["hidden_auc"];
  };
  const double logistic = auc("naive");
  CHECK(auc("naive --set learner.model=mlp") > logistic - 0.02);
  CHECK(auc("nnpu_mlp") > logistic - 0.02);
}

TEST_CASE_METHOD(Workplace, "a fit that gives every row one score says so") {
  write("t.csv", table_of(people(300)));
  const std::string fit = "propense fit t.csv --label s --id id --no-report --method naive ";
  CHECK(has_notice(run(fit + "--set learner.model.l1=1e6"), "constant_scores"));
  CHECK_FALSE(has_notice(run(fit), "constant_scores"));
}
