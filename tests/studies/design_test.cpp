// Repeated cases, surveys, separate positives and known classes.

#include "people.hpp"
#include "runtime/files.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

People repeated(const People& all, int times, double noise) {
  Random random(5);
  People rows;
  for (int visit = 0; visit < times; ++visit) {
    for (Person one : all) {
      for (double* value : {&one.a, &one.b, &one.c}) *value += noise * random.normal();
      rows.push_back(one);
    }
  }
  return rows;
}

People positives_of(People all) {
  std::erase_if(all, [](const Person& one) { return !one.y; });
  return all;
}

}  // namespace

TEST_CASE_METHOD(Workplace, "listing each case several times leaves the prevalence where it was") {
  const People all = people(600);
  const std::string fit = "propense fit t.csv --label s --no-report ";
  write("t.csv", table_of(all));
  const auto once = Approx(prevalence_of(run(fit + "--id id"))).margin(0.03);
  const int times = GENERATE(2, 5);

  write("t.csv", table_of(repeated(all, times, 0)));
  const json copies = run(fit + "--ignore id");
  CHECK(prevalence_of(copies) == once);
  CHECK_THAT(warnings_of(copies), Contains("exact copies") && Contains("--group"));

  write("t.csv", table_of(repeated(all, times, 0.05)));
  CHECK(prevalence_of(run(fit + "--group id")) == once);
  const json by_id = run(fit + "--id id");
  CHECK(prevalence_of(by_id) == once);
  CHECK_THAT(warnings_of(by_id), Contains("taken for one case"));
  if (times == 5)
    CHECK_THAT(warnings_of(run(fit + "--ignore id")),
               Contains("labeled already") && Contains("--group"));
}

TEST_CASE_METHOD(Workplace, "rows picked for being negative count only for themselves") {
  const People all = people(3000);
  write("t.csv", table_of(all, ",checked", [](const Person& one) {
          return !one.y && one.number % 6 == 0 ? ",no" : ",";
        }));
  const std::string fit = "propense fit t.csv --label s --id id ";
  const double alone = prevalence_of(run(fit + "--ignore checked"));
  for (const std::string flag : {"--known", "--verified"}) {
    const json summary = run(fit + flag + " checked");
    CHECK(prevalence_of(summary) == Approx(alone).margin(0.02));
    CHECK(holds(summary["prevalence"]["range"], share_of(all)));
    CHECK(summary["known"]["positives"] == 0);
    CHECK_FALSE(summary.contains("verified"));
    if (flag == "--verified")
      CHECK_THAT(warnings_of(summary), Contains("no random sample") && Contains("--known"));
  }
}

TEST_CASE_METHOD(Workplace, "a weighted sample gives the figures of its population") {
  const People population = people(8000);
  People sample = population;
  std::erase_if(sample, [](const Person& one) { return one.a < 0.3 && one.number % 5 != 0; });
  const auto write_with = [&](int scale) {
    write("t.csv", table_of(sample, ",survey_weight", [&](const Person& one) {
            return fmt::format(",{}", scale * (one.a < 0.3 ? 5 : 1));
          }));
  };
  write_with(1);
  const std::string fit = "propense fit t.csv --label s --id id ";
  const json weighted = run(fit + "--weight survey_weight");
  CHECK(prevalence_of(run(fit + "--no-report")) == prevalence_of(weighted));
  REQUIRE(share_of(sample) > share_of(population) + 0.15);
  CHECK(prevalence_of(weighted) == Approx(share_of(population)).margin(0.04));
  CHECK(weighted["rows"] == sample.size());

  write_with(1000);
  const json scaled = run(fit + "--weight survey_weight");
  CHECK(prevalence_of(scaled) == Approx(prevalence_of(weighted)));
  CHECK(scaled["prevalence"]["interval"][1] ==
        Approx(weighted["prevalence"]["interval"][1].get<double>()));
  CHECK(scaled["hidden_positives"] == Approx(1000 * weighted["hidden_positives"].get<double>()));

  write("new.csv", features_of(people(5)));
  CHECK(
      columns_of(succeed(*this, "propense predict propense-out new.csv")).at("p_positive").size() ==
      5);
}

TEST_CASE_METHOD(Workplace, "a weight that is negative or no number is refused with its place") {
  const std::string bad = GENERATE("-2", "", "heavy");
  write("t.csv", table_of(people(50), ",w",
                          [&](const Person& one) { return "," + (one.number == 7 ? bad : "2"); }));
  const Outcome outcome = shell(*this, "propense fit t.csv --label s --id id --weight w");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("'w'") && Contains("8"));
}

TEST_CASE_METHOD(Workplace, "a lone cluster in a stratum is handled, and said") {
  write("t.csv", table_of(people(600), ",stratum,psu", [](const Person& one) {
          return fmt::format(",{},{}", one.number % 5, one.number % 5 == 0 ? 0 : one.number % 3);
        }));
  const json summary = run("propense fit t.csv --label s --id id --strata stratum --cluster psu");
  CHECK_THAT(warnings_of(summary), Contains("cluster"));
  CHECK(summary["survey"]["labeled"]["share_se"] > 0);
}

TEST_CASE_METHOD(Workplace,
                 "with every row verified, a survey's figures are those of R's survey package") {
  const auto reference = data_set("../natural/survey_reference.csv");
  if (!reference) return;
  const std::string name = GENERATE("nhanes_hypertension", "nhanes_anaemia");
  const json summary = run("propense fit '" + (reference->parent_path() / name).string() +
                           ".csv' --label s --id id --verified y --weight survey_weight --strata "
                           "stratum --cluster psu --by insured --method naive --no-report");
  std::map<std::string, json> domains{{"all", summary["survey"]}};
  for (const json& group : summary["groups"])
    domains[group["column"].get<std::string>() + "=" + group["group"].get<std::string>()] =
        group["survey"];
  const std::map<std::string, std::string> keys{
      {"s", "labeled"}, {"y", "positives"}, {"missed", "missed"}};
  const TextColumns expected = columns_of(runtime::read_file(*reference));
  int compared = 0;
  for (std::size_t k = 0; k < expected.at("data").size(); ++k) {
    if (expected.at("data")[k] != name) continue;
    const json& figure =
        domains.at(expected.at("domain")[k]).at(keys.at(expected.at("variable")[k]));
    for (const auto& [ours, theirs] : {std::pair("share", "mean"),
                                       {"share_se", "mean_se"},
                                       {"total", "total"},
                                       {"total_se", "total_se"}}) {
      CAPTURE(k, ours);
      CHECK(figure[ours] == Approx(std::stod(expected.at(theirs)[k])).epsilon(1e-4));
    }
    ++compared;
  }
  CHECK(compared == 9);
}

TEST_CASE_METHOD(Workplace,
                 "separate positives give the prevalence of the others, however many they are") {
  const People everyone = people(2000);
  write("everyone.csv", features_of(everyone));
  for (const int pool : {800, 8000}) {
    write("cases.csv", features_of(positives_of(people(pool, 2))));
    const json summary = run("propense fit everyone.csv --positives cases.csv");
    CHECK(summary["design"] == "case-control");
    CHECK(prevalence_of(summary) == Approx(share_of(everyone)).margin(0.05));
    const auto scores = columns_of(succeed(*this, "propense predict propense-out everyone.csv"));
    CHECK(mean(numbers_of(scores.at("p_positive"))) == Approx(prevalence_of(summary)).margin(0.01));
  }
}

TEST_CASE_METHOD(Workplace,
                 "a list of ids labels the table, and one that matches in part is refused") {
  const People all = people(500);
  write("t.csv", table_of(all));
  std::string ids = "id\n";
  People stacked;
  for (Person one : all) {
    if (one.s) ids += fmt::format("P{}\n", one.number);
    if (one.s) stacked.push_back(one);
    one.s = false;
    stacked.push_back(one);
  }
  write("ids.csv", ids);
  const std::string fit = "propense fit t.csv --id id --no-report ";
  CHECK(prevalence_of(run(fit + "--ignore s --positives ids.csv")) ==
        prevalence_of(run(fit + "--label s")));
  write("ids.csv", ids + "Q1\n");
  refuses(fit + "--ignore s --positives ids.csv", "are not in the table, such as 'Q1'");
  write("t.csv", table_of(stacked));
  CHECK_THAT(warnings_of(run("propense fit t.csv --label s --ignore id --no-report")),
             Contains("twin") && Contains("--design case-control"));
}

TEST_CASE_METHOD(Workplace, "a given prevalence sets the level and spares the ranking") {
  write("t.csv", table_of(people(1500), ",y",
                          [](const Person& one) { return fmt::format(",{:d}", one.y); }));
  const std::string fit = "propense fit t.csv --label s --id id --truth y ";
  const double ranking = run(fit + "--no-report")["truth"]["hidden_auc"];
  for (const double given : {0.25, 0.8}) {
    const json summary = run(fmt::format("{}--no-report --prevalence {}", fit, given));
    CHECK(prevalence_of(summary) == Approx(given));
    CHECK(summary["truth"]["hidden_auc"] > ranking - 0.01);
  }
  CHECK(run(fit + "--prevalence 0.3,0.4")["prevalence"]["range"] == json::array({0.3, 0.4}));
  refuses(fit + "--prevalence 0.4,0.3", "expected the lower end first");
}

TEST_CASE_METHOD(Workplace, "a method whose scores miss the given prevalence says so") {
  const auto table = data_set("../cases/nnpu-given-prevalence/t.csv");
  if (!table) return;
  const json summary = run("propense fit '" + table->string() +
                           "' --label s --ignore y --method nnpu --prevalence 0.37 --no-report");
  CHECK(prevalence_of(summary) == Approx(0.37));
  CHECK(summary["hidden_positives"] == Approx(74));
  CHECK_THAT(warnings_of(summary), Contains("not the given 37.0%"));
}

TEST_CASE_METHOD(Workplace, "two marks for an unlabeled row get a warning that offers --known") {
  write("t.csv", table_of(people(200), ",mark", [](const Person& one) {
          return one.s ? ",1" : one.number % 2 == 0 ? ",0" : ",-1";
        }));
  CHECK_THAT(warnings_of(run("propense fit t.csv --label mark --ignore s,id --no-report")),
             Contains("two marks") && Contains("--known"));
}

TEST_CASE_METHOD(Workplace, "evaluate weights the rows as the fit did") {
  const People all = people(400);
  const auto cells = [](const Person& one) {
    return fmt::format(",{:d},{}", one.y, one.c > 0 ? 3 : 1);
  };
  write("t.csv", table_of(all, ",y,w", cells));
  People listed;
  for (const Person& one : all) listed.insert(listed.end(), one.c > 0 ? 3 : 1, one);
  write("listed.csv",
        table_of(listed, ",y,w", [](const Person& one) { return fmt::format(",{:d},1", one.y); }));
  run("propense fit t.csv --label s --id id --truth y --weight w --no-report");
  const json weighted =
      run("propense evaluate propense-out t.csv --truth y --propensity-model propense-out");
  const json plain =
      run("propense evaluate propense-out listed.csv --truth y --propensity-model propense-out");
  for (const char* basis : {"truth", "weighted"}) {
    for (const char* key : {"accuracy", "precision", "recall"})
      CHECK(weighted[basis][key] == Approx(plain[basis][key].get<double>()));
  }
  CHECK(weighted["truth"]["auc"] == Approx(plain["truth"]["auc"].get<double>()));
}

TEST_CASE_METHOD(Workplace, "a few labels among many rows widen the range, and say why") {
  People all = people(20'000);
  int kept = 0;
  for (Person& one : all) one.s = one.s && ++kept <= 30;
  write("t.csv", table_of(all));
  const json summary = run("propense fit t.csv --label s --id id");
  CHECK(holds(summary["prevalence"]["range"], share_of(all)));
  CHECK_THAT(warnings_of(summary), Contains("only 30 labeled rows"));
}

TEST_CASE_METHOD(Workplace,
                 "estimate follows a new share of positives, and names a column that drifts") {
  write("t.csv", table_of(people(3000)));
  run("propense fit t.csv --label s --id id --no-report");
  People next;
  for (const Person& one : people(4000, 3)) {
    if (!one.y || one.number % 10 == 0) next.push_back(one);
  }
  write("next.csv", features_of(next));
  const json same = run("propense estimate propense-out next.csv");
  CHECK(same["mean_score"] > share_of(next) + 0.05);
  CHECK(prevalence_of(same) == Approx(share_of(next)).margin(0.03));
  CHECK(holds(same["prevalence"]["interval"], share_of(next)));
  CHECK(same["drift"][0]["drifted"] == false);

  for (Person& one : next) one.c += 100;
  write("next.csv", features_of(next));
  const json drift = run("propense estimate propense-out next.csv")["drift"];
  CHECK(drift[0]["column"] == "c");
  CHECK(drift[0]["drifted"] == true);
  CHECK_THAT(shell(*this, "propense predict propense-out next.csv").err,
             Contains("'c'") && Contains("far outside"));
}
