// What checked rows say of money, of a survey's clusters, and of a first reviewer who errs.
#include <set>

#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

double amount_of(const Person& one) { return std::round(1000 * std::exp(one.c)); }

struct Auditor : Reviewer {
  json fit_claims(const std::string& flags) const {
    write("t.csv", table_of(all, ",amount,effort,side", [](const Person& one) {
            return fmt::format(",{},{},{}", amount_of(one), 10 + one.number % 30,
                               one.b > 0 ? "east" : "west");
          }));
    return run("propense fit t.csv --label s --id id --ignore effort --out out " + flags);
  }
  template <class Counts>
  double missed_value(const Counts& counts) const {
    double sum = 0;
    for (const Person& one : all) sum += one.y && !one.s && counts(one) ? amount_of(one) : 0;
    return sum;
  }
};

}  // namespace

TEST_CASE_METHOD(Auditor, "the missed value is counted overall and by group") {
  const json plain = fit_claims("");
  const json before = fit_claims("--value amount --by side");
  CHECK(before["prevalence"] == plain["prevalence"]);  // the column is still a feature
  const double truth = missed_value([](const Person&) { return true; });
  CHECK(holds(before["value"]["missed"]["interval"], truth));

  review("--rows 300");
  answer_all(1);
  const json after = review();
  const auto checked = ids(1);
  CHECK(after["value"]["found"] == missed_value([&](const Person& one) {
          return std::ranges::count(checked, fmt::format("P{}", one.number)) > 0;
        }));
  CHECK(holds(after["value"]["missed"]["interval"], truth));
  CHECK(after["groups"][0]["group"] == "east");
  CHECK(holds(after["groups"][0]["value"]["missed"]["interval"],
              missed_value([](const Person& one) { return one.b > 0; })));
  CHECK_THAT(after["overview"], Contains("are worth about") && Contains(", worth about"));
  CHECK_THAT(read("out/report.html"), Contains("are worth about") && Contains("Their <bdi>amount"));

  review("--rows 5000");
  answer_all(2);
  CHECK(review()["value"]["missed"]["interval"] == json::array({truth, truth}));

  succeed(*this, "sed -i '5s/,[0-9]*,\\([0-9]*,[a-z]*\\)$/,,\\1/' t.csv");
  refuses("propense review out", "t.csv:5");
  succeed(*this, "propense predict out t.csv");
}

TEST_CASE_METHOD(Auditor, "a budget goes to the rows that are worth most for their cost") {
  fit_claims("--value amount");
  refuses("propense review out --budget 2000", "needs --cost");
  refuses("propense review out --budget 5 --cost effort", "the cheapest costs 10");
  const auto goal = GENERATE(as<std::string>(), "find", "estimate");
  const auto chances = numbers_of(columns_of(read("out/scores.csv")).at("p_hidden"));
  review("--budget 2000 --cost effort --goal " + goal);
  const auto cost_of = [](const Person& one) { return 10.0 + one.number % 30; };
  const auto expected = [&](const Person& one) { return chances[one.number - 1] * amount_of(one); };
  double spent = 0;
  double bought = 0;
  for (const auto& id : ids(1)) {
    spent += cost_of(person(id));
    bought += expected(person(id));
  }
  CHECK(spent <= 2000);
  CHECK(spent > 1900);
  if (goal == "estimate") return;

  People sorted = all;
  std::erase_if(sorted, [](const Person& one) { return one.s; });
  std::ranges::sort(sorted, std::greater(),
                    [&](const Person& one) { return expected(one) / cost_of(one); });
  double best = 0;
  for (double left = 2000; const Person& one : sorted)
    best += (left -= cost_of(one)) >= 0 ? expected(one) : 0;
  CHECK(bought > 0.9 * best);
}

TEST_CASE_METHOD(Reviewer,
                 "no chance is shown, and no find foreseen, that the checks do not support") {
  // Rows that look most like the labeled ones are seldom hidden: all hide alike, one in ten.
  all = people(4000);
  for (Person& one : all) one.y = one.s || one.number % 10 == 0;
  fit();
  review("--rows 300");
  answer_all(1);
  const json next = review()["review"]["next"];
  CHECK(numbers_of(columns_of(succeed(*this, "cut -d, -f3 out/hidden.csv")).at("p_hidden"))[0] <
        0.3);
  review("--rows 300 --goal find");
  CHECK(holds(next["found_interval"], fill(2)));
  CHECK(next["found_interval"][1] < 80);
}

TEST_CASE_METHOD(Reviewer, "a second look corrects the count for a first reviewer's errors") {
  all = people(3000, 1, -5);
  fit();
  refuses("propense review out --rows 5 --second-look 5", "a round of its own");
  CHECK(has_notice(review("--second-look 10"), "no_answers_left"));
  review("--rows 1000");
  const auto hastily = [](const Person& one) {
    return one.y ? one.number % 7 != 0 : one.number % 12 == 0;
  };
  write_in(1, [&](const Person& one, auto) { return hastily(one) ? "yes" : "no"; });
  CHECK_FALSE(holds(review()["prevalence"]["interval"], share_of(all)));

  review("--second-look 300");
  const auto first = ids(1);
  const auto again = ids(2);
  CHECK(std::set(again.begin(), again.end()).size() == 300);
  CHECK(std::ranges::all_of(again, [&](auto id) { return std::ranges::count(first, id) == 1; }));
  CHECK(columns_of(read(sheet(2))).at("verified") == std::vector<std::string>(300));
  answer_all(2);
  const json corrected = review();
  CHECK(holds(corrected["prevalence"]["interval"], share_of(all)));
  CHECK(corrected["review"]["checked"] == 1000);
  CHECK(corrected["review"]["agreement"]["rows"] == 300);

  // Once every row has been looked at again, the first answers no longer matter.
  review("--second-look 1000");
  answer_all(3);
  const json twice = review();
  std::array<std::array<double, 2>, 2> pairs{};
  for (const auto& id : first) pairs[hastily(person(id)) ? 1 : 0][is_positive(id) ? 1 : 0] += 0.001;
  const double by_chance = (pairs[1][0] + pairs[1][1]) * (pairs[0][1] + pairs[1][1]) +
                           (pairs[0][0] + pairs[0][1]) * (pairs[0][0] + pairs[1][0]);
  CHECK(twice["review"]["agreement"]["kappa"].get<double>() ==
        Approx((pairs[0][0] + pairs[1][1] - by_chance) / (1 - by_chance)));
  answer_all(1);
  CHECK(review()["prevalence"]["interval"] == twice["prevalence"]["interval"]);
}

TEST_CASE_METHOD(Reviewer, "positives that were answered no remain, and hold back the stop") {
  fit();
  review("--rows 1500");
  const auto is_overlooked = [](const Person& one) {
    return one.y && !one.s && one.number % 2 == 0;
  };
  write_in(1, [&](const Person& one, auto) { return one.y && !is_overlooked(one) ? "yes" : "no"; });
  CHECK(review("--recall 0.95")["review"]["may_stop"] == true);

  review("--second-look 400");
  answer_all(2);
  const auto again = ids(2);
  const auto left = static_cast<double>(std::ranges::count_if(all, [&](const Person& one) {
    return is_overlooked(one) && std::ranges::count(again, fmt::format("P{}", one.number)) == 0;
  }));
  const double recall = 1 - left / (share_of(all) * 1500);
  const json progress = review()["review"];
  CHECK(holds(progress["remaining"]["interval"], left));
  CHECK(progress["recall"]["estimate"].get<double>() == Approx(recall).margin(0.06));
  CHECK(progress["recall"]["lower"] <= recall);
  CHECK(progress["may_stop"] == false);

  review("--second-look 1500");
  answer_all(3);
  CHECK(review()["review"]["may_stop"] == true);
}

TEST_CASE_METHOD(Reviewer, "the list of finds has every row of a case") {
  std::string table = "id,a,b,c,s,visit\n";
  for (const Person& one : all) {
    for (const int visit : {1, 2})
      table += fmt::format("P{},{},{:d},{}\n", one.number, one.features(), one.s, visit);
  }
  write("t.csv", table);
  run("propense fit t.csv --label s --id id --method joint --no-report --out out");
  review("--rows 50");
  const int found = fill(1);
  review();
  CHECK(std::ssize(columns_of(read("out/found.csv")).at("id")) == 2 * found);
}

TEST_CASE_METHOD(Reviewer, "a survey's errors hold what its checks show of the clusters") {
  // Positives hide in whole clusters, and no feature tells which.
  const auto cluster_of = [](const Person& one) { return one.number % 20; };
  for (Person& one : all) one.y = one.s || cluster_of(one) % 4 == 1;
  const auto summary_with = [&](int checked_of_four) {
    write("t.csv", table_of(all, ",w,stratum,psu,v", [&](const Person& one) {
            return fmt::format(",50,{},{},{}", cluster_of(one) / 2, cluster_of(one),
                               one.number / 20 % 4 >= checked_of_four ? ""
                               : one.y                                ? "yes"
                                                                      : "no");
          }));
    return run(
        fmt::format("propense fit t.csv --label s --id id --weight w --strata stratum --cluster "
                    "psu --verified v "
                    "--by stratum --categorical stratum --out out{}",
                    checked_of_four));
  };
  const json whole = summary_with(4);
  const json part = summary_with(1);
  for (const char* figure : {"missed", "positives"}) {
    CHECK(part["survey"][figure]["share_se"].get<double>() ==
          Approx(whole["survey"][figure]["share_se"].get<double>()).epsilon(0.15));
  }
  CHECK(width_of(part) == Approx(width_of(whole)).epsilon(0.15));

  // One stratum of two clusters has one degree of freedom, and Student's t is then 12.7. So its
  // interval reaches the whole table's upper end, which the table's t of 2.23 would not.
  const json& group = whole["groups"][0];
  const double most = whole["hidden_range"][1];
  CHECK(group["missed_interval"][1] == most);
  CHECK(group["missed"].get<double>() + 2.23 * group["survey"]["missed"]["total_se"].get<double>() <
        most / 2);
}

TEST_CASE_METHOD(Reviewer, "clusters that tie give the interval of a simple random sample") {
  // Each of two clusters has 100 rows, 10 of them labeled and 20 missed.
  all.resize(200);
  for (int row = 0; Person & one : all) {
    one.s = row / 2 < 10;
    one.y = row++ / 2 < 30;
  }
  write("t.csv", table_of(all, ",w,psu,v", [](const Person& one) {
          return fmt::format(",50,{},{}", one.number % 2, one.y ? "yes" : "no");
        }));
  const json fitted =
      run("propense fit t.csv --label s --id id --weight w --cluster psu --verified v --out out");
  // Wilson's, for 60 of 200.
  CHECK(fitted["prevalence"]["interval"][0] == Approx(0.24075).margin(1e-4));
  CHECK(fitted["prevalence"]["interval"][1] == Approx(0.36679).margin(1e-4));
}

TEST_CASE_METHOD(Reviewer, "a weighted model's figures need a new table's weights") {
  write("t.csv", table_of(all, ",w", [](const Person& one) { return one.a > 0 ? ",1" : ",9"; }));
  run("propense fit t.csv --label s --id id --weight w --no-report --out out");
  write("new.csv", table_of(all, ",one", [](const Person&) { return ",1"; }));
  refuses("propense estimate out new.csv", "which this table lacks");
  CHECK(prevalence_of(run("propense estimate out new.csv --weight one")) >
        2 * prevalence_of(run("propense estimate out t.csv")));
  succeed(*this, "propense predict out new.csv");
}
