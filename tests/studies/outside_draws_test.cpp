// Answers to draws that no review made: columns of the table, and sheets with their own chances.
#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

const std::string fit_table = "propense fit t.csv --label s --id id --out out ";

std::string word_for(const Person& one) { return one.y ? "yes" : "no"; }

// One in four of the unlabeled, as the first releases' `audit` wrote them.
std::string sheet_of(const People& all, bool has_ids) {
  std::string text =
      fmt::format("{},verified,verified_probability,p_hidden,a,b,c,s\n", has_ids ? "id" : "row");
  for (int seen = 0; const Person& one : all) {
    if (one.s || seen++ % 4 != 0) continue;
    text += fmt::format("{}{},{},0.25,0.5,{},0\n", has_ids ? "P" : "", one.number, word_for(one),
                        one.features());
  }
  return text;
}

}  // namespace

TEST_CASE_METHOD(Reviewer, "a small round takes nothing from a large verified sample") {
  write("t.csv", table_of(all, ",v", [](const Person& one) {
          return "," + (one.number % 2 == 0 ? word_for(one) : "");
        }));
  const json before = run(fit_table + "--verified v");
  review("--rows 20");
  answer_all(1);
  const json after = review();
  CHECK(after["verified"]["rows"] == before["verified"]["rows"].get<int>() + 20);
  CHECK(width_of(after) <= width_of(before));

  // The column counts only while it is named, and it does not speak for rows that come later.
  CHECK(run(fit_table + "--ignore v")["verified"]["rows"] == 20);
  succeed(*this, "seq 1 200 | awk '{print \"N\" $1 \",\" $1 / 100 \",1,0,0,\"}' >> t.csv");
  CHECK(run(fit_table + "--verified v")["review"]["unreached"] == 200);
}

TEST_CASE_METHOD(Reviewer, "no estimate rests on a few rows that were picked for being positive") {
  const int picked = GENERATE(6, 40);
  int given = 0;
  write("t.csv", table_of(all, ",v", [&](const Person& one) {
          return one.y && !one.s && given++ < picked ? ",yes" : ",";
        }));
  const json summary = run(fit_table + "--verified v");
  CHECK(has_notice(summary, "no_random_sample"));
  CHECK(summary["known"]["rows"] == picked);
  CHECK(summary["prevalence"]["interval_basis"] != "verified_rows");
  CHECK(holds(summary["prevalence"]["range"], share_of(all)));
}

TEST_CASE_METHOD(Reviewer,
                 "a sheet from elsewhere stands only for rows that it could have reached") {
  write("sheet.csv", sheet_of(all, true));
  const auto with_sheet = [&] {
    write("t.csv", table_of(all));
    return run(fit_table + "--verified-sheets sheet.csv");
  };
  People month = people(700, 2);
  for (Person& one : month) one = {one.number + 100'000, one.a, one.b, one.c, one.y, false};

  SECTION("the same table") {
    const json summary = with_sheet();
    CHECK(summary["review"]["unreached"] == 0);
    CHECK(holds(summary["prevalence"]["interval"], share_of(all)));
  }
  SECTION("a month is added, before or after the sheet was first read") {
    if (GENERATE(true, false)) with_sheet();
    all.insert(GENERATE(true, false) ? all.end() : all.begin(), month.begin(), month.end());
    const json summary = with_sheet();
    CHECK(summary["review"]["unreached"].get<double>() == Approx(700).margin(4));
    CHECK(holds(summary["hidden_range"], hidden()));
  }
  SECTION("a month is mixed in") {
    all.insert(all.end(), month.begin(), month.end());
    std::ranges::sort(all, {}, &Person::c);
    const json summary = with_sheet();
    CHECK(has_notice(summary, "reach_unknown"));
    CHECK(summary.contains("known"));
  }
}

TEST_CASE_METHOD(Reviewer, "a sheet that numbers its rows finds them by their cells") {
  write("sheet.csv", sheet_of(all, false));
  std::ranges::sort(all, {}, &Person::b);
  write("t.csv", table_of(all));
  run("propense fit t.csv --label s --ignore id --no-report --verified-sheets sheet.csv --out out");
  const auto scores = columns_of(read("out/scores.csv")).at("p_hidden");
  int answers = 0;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (scores[row] != "0" && scores[row] != "1") continue;
    REQUIRE((scores[row] == "1") == all[row].y);
    ++answers;
  }
  CHECK(answers == std::ssize(columns_of(read("sheet.csv")).at("row")));
}

TEST_CASE_METHOD(Reviewer, "a chance that every row has is read as that of the checked rows") {
  const auto with_chances = [&](bool on_every_row) {
    write("t.csv", table_of(all, ",v,verified_probability", [&](const Person& one) {
            const int every = one.a > 0 ? 2 : 10;
            const bool is_drawn = one.number % every == 0;
            return fmt::format(",{},{}", is_drawn ? word_for(one) : "",
                               is_drawn || on_every_row ? fmt::format("{}", 1.0 / every) : "");
          }));
    return run(
        fmt::format("propense fit t.csv --label s --id id --verified v --out {}", on_every_row));
  };
  const json summary = with_chances(true);
  CHECK(summary["prevalence"]["interval"] == with_chances(false)["prevalence"]["interval"]);
  CHECK(holds(summary["prevalence"]["interval"], share_of(all)));
}
