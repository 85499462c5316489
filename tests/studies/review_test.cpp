// The review loop on a folder, with all that people do to its sheets.
#include <set>

#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;
namespace fs = std::filesystem;

TEST_CASE_METHOD(Reviewer, "checks count a group that is never labeled") {
  for (Person& one : all) one.s = one.s && one.c <= 0;
  const auto truth = std::ranges::count_if(all, [](const auto& one) { return one.y && one.c > 0; });
  int held = 0;
  for (int seed = 0; seed < 12; ++seed) {
    succeed(*this, "rm -rf out");
    fit(fmt::format("--id id --no-report --seed {}", seed));
    review("--rows 300 --by side");
    fill(1);
    const json east = review()["groups"][0];
    CHECK(east["group"] == "east");
    held += holds(east["missed_interval"], truth) ? 1 : 0;
  }
  CHECK(held >= 10);  // as 95% intervals do 98 times in 100
}

TEST_CASE_METHOD(Reviewer, "checks overturn the model for a group that is never labeled") {
  for (Person& one : all) one.s = one.s && one.c <= 0;
  fit();
  const json before = json::parse(read("out/summary.json"));
  const std::string overview = before["overview"];
  CHECK(overview.find("Range") < overview.find("Prevalence"));
  CHECK_FALSE(holds(before["prevalence"]["interval"], share_of(all)));

  CHECK(review("--rows 300 --by side")["sheets"] == json::array({sheet(1)}));
  CHECK(read(sheet(1)).starts_with("id,verified,note,reviewer,key,a,b,c,s,side\n"));
  const int found = fill(1);
  const json after = review();
  CHECK(after["review"]["rounds"] == 1);
  CHECK(after["review"]["checked"] == 300);
  CHECK(after["review"]["found"] == found);
  CHECK(holds(after["review"]["remaining"]["interval"], hidden() - found));
  CHECK(holds(after["prevalence"]["interval"], share_of(all)));
  CHECK(after["bias_test"]["test"] == "checked_rows");
  CHECK(after["bias_test"]["p_value"] < 0.001);
  CHECK_THAT(after["bias_test"]["columns"].dump(), Contains("side=east"));

  // The folder's pipeline gives the same again, and so does another call.
  CHECK(prevalence_of(run("propense run out/pipeline.yaml --out again")) ==
        Approx(prevalence_of(after)));
  CHECK(review()["prevalence"] == after["prevalence"]);
}

TEST_CASE_METHOD(Reviewer, "rounds to find cases never repeat a row, and bound what remains") {
  fit();
  std::set<std::string> drawn;
  int found = 0;
  for (int round = 1; round <= 3; ++round) {
    review(round == 1 ? "--rows 40 --goal find" : "--rows 40");
    for (const auto& id : ids(round)) drawn.insert(id);
    found += fill(round);
  }
  const json progress = review()["review"];
  CHECK(drawn.size() == 120);
  CHECK(found > 90);
  CHECK(progress["found"] == found);
  CHECK(holds(progress["remaining"]["interval"], hidden() - found));
  CHECK(progress["next"]["rows"] == 40);
}

TEST_CASE_METHOD(Reviewer, "no answer is lost, whatever happens to the sheet or the table") {
  fit("--id id --no-report --method elkan_noto");
  review("--rows 40");
  const auto checked = [&](const std::string& flags = "") {
    return review(flags)["review"]["checked"];
  };

  SECTION("half filled, and another round is asked for") {
    fill(1, 25);
    const std::string written = read(sheet(1));
    const json summary = review("--rows 10");
    CHECK(summary["review"]["checked"] == 25);
    CHECK_THAT(warnings_of(summary), Contains("waits for 15"));
    CHECK(read(sheet(1)) == written);
  }
  SECTION("saved again with other headers and marks") {
    fill(1, 40, "\xEF\xBB\xBFPatient;Outcome", ';');
    const json summary = review();
    CHECK(summary["review"]["checked"] == 40);
    CHECK_THAT(warnings_of(summary), Contains("'Outcome' was read in its place"));
  }
  SECTION("unsure, then changed, then misspelt") {
    const std::string id = ids(1)[0];
    write(sheet(1), "id,verified\n" + id + ",unsure\n");
    CHECK(review()["review"]["history"][0]["unsure"] == 1);
    write(sheet(1), "id,verified\n" + id + ",no\n");
    CHECK_THAT(warnings_of(review()), Contains("changed from unsure to no"));
    write(sheet(1), "id,verified\n" + id + ",yse\n");
    refuses("propense review out", "'yse'");
    refuses("propense review out", "unsure");
    write(sheet(1), "id,verified\nP0,yes\n");
    refuses("propense review out", "is not one that was drawn");
  }
  SECTION("the sheet is deleted once read") {
    fill(1);
    review();
    fs::remove(*this / sheet(1));
    CHECK(checked() == 40);
    CHECK_FALSE(columns_of(read(sheet(1))).at("verified").back().empty());
  }
  SECTION("a kill left only the record of the draw") {
    const std::string drawn = read(sheet(1));
    fs::remove(*this / sheet(1));
    run("propense fit t.csv --label s --out out --id id --no-report --method elkan_noto");
    CHECK(review()["sheets"].size() == 1);
    CHECK(read(sheet(1)) == drawn);
  }
  SECTION("the ledger is gone, or damaged") {
    answer_all(1);
    write("out/review/ledger.sqlite", "Not what it should be, and long enough to be looked at.\n");
    refuses("propense review out", "restore it from a copy");
    fs::remove(*this / "out/review/ledger.sqlite");
    refuses("propense review out", "restore review/ledger.sqlite");
  }
  SECTION("the summary is only an output") {
    fill(1);
    const json before = review();
    write("out/summary.json", "{");
    CHECK(review()["prevalence"] == before["prevalence"]);
  }
  SECTION("the table moves") {
    fill(1);
    fs::rename(*this / "t.csv", *this / "renamed.csv");
    refuses("propense review out", "say where it is now with --data");
    CHECK(checked("--data renamed.csv") == 40);
    succeed(*this, "mkdir moved && mv out renamed.csv moved");
    CHECK(run("propense review moved/out")["review"]["checked"] == 40);
  }
  SECTION("bad requests") {
    refuses("propense review out --rows 0", "at least 1");
    refuses("propense review out --rows 5 --goal fnd", "find");
    refuses("propense review out --by sied", "side");
    refuses("propense review nowhere", "expected the folder");
    CHECK_FALSE(fs::exists(*this / sheet(2)));
  }
}

TEST_CASE_METHOD(Reviewer, "ids that a spreadsheet would take for formulas come back") {
  write("t.csv", table_of(all));
  succeed(*this,
          "sed -i 's/^P/=/; 1s/^id/@id/' t.csv && propense fit t.csv --label s --id @id "
          "--no-report --out out");
  review("--rows 20");
  succeed(*this, "sed -i 's/,,/,no,/' " + sheet(1));
  CHECK(review()["review"]["checked"] == 20);
}

TEST_CASE_METHOD(Reviewer, "one answer settles all the rows of a case") {
  const People once = all = people(300);
  all.insert(all.end(), once.begin(), once.end());
  fit();
  review("--rows 1000");
  CHECK(std::ssize(ids(1)) == std::ranges::count(once, false, &Person::s));
  fill(1);
  const json summary = review();
  CHECK(prevalence_of(summary) == Approx(share_of(once)));
  CHECK(summary["review"]["remaining"]["interval"][1] == 0);
  CHECK(has_notice(review("--rows 1"), "no_rows_left"));
}

TEST_CASE_METHOD(Reviewer, "the folder and the sheet of the first release go on working") {
  succeed(*this, "cp -r '" + (source_dir() / "tests/release/1").string() +
                     "' kept && cd kept && cp -r folder untouched");
  const json first = json::parse(read("kept/folder/summary.json"));
  const json opened = run("propense review kept/folder --rows 10");
  CHECK(prevalence_of(opened) == Approx(prevalence_of(first)));
  CHECK(opened["prevalence"]["range"] == first["prevalence"]["range"]);
  succeed(*this, "sed -i 's/,,/,no,/' kept/folder/review/round-1.csv");
  CHECK(run("propense review kept/folder")["review"]["checked"] == 10);

  const auto answers = columns_of(read("kept/sheet.csv")).at("verified");
  const json audited =
      run("propense run kept/untouched/pipeline.yaml --verified-sheets kept/sheet.csv");
  CHECK(audited["verified"]["rows"] == answers.size());
  succeed(*this, "sed -i '$d' kept/train.csv");
  CHECK(has_notice(run("propense review kept/untouched"), "refitted"));
}

TEST_CASE_METHOD(Reviewer, "a review of the second release follows a table that changed since") {
  const fs::path release = source_dir() / "tests/release/2";
  fs::copy(release / "reviewed", *this / "out", fs::copy_options::recursive);
  const json kept = json::parse(read("out/summary.json"));
  // In another order, with the found rows labeled and one row more.
  succeed(*this,
          fmt::format("awk -F, -v OFS=, 'NR == FNR {{v[$1] = $2; next}} v[$1] == 1 {{$6 = 1}} 1' "
                      "out/review/round-1.csv '{}' > t.csv",
                      (release / "train.csv").string()));
  succeed(*this,
          "(head -n 1 t.csv; sed 1d t.csv | tac; tail -n 1 t.csv | sed 's/^0/9/; s/,1,1,/,0,1,/') "
          "> train.csv");
  const json now = review();
  CHECK(now["review"]["history"] == kept["review"]["history"]);
  CHECK(now["review"]["unreached"] == 1);
  CHECK(now["labeled"] == kept["labeled"].get<int>() + 4);
  CHECK(prevalence_of(now) == Approx(prevalence_of(kept)).margin(0.02));
}

TEST_CASE_METHOD(Reviewer, "the interval holds however a sheet is left unanswered") {
  fit();
  review("--rows 300");
  const auto truly = [](const Person& one) { return one.y ? "yes" : "no"; };
  const auto way =
      GENERATE(as<std::string>(), "only yes", "unsure", "sorted", "hard", "from the top");
  CAPTURE(way);
  write_in(1, [&](const Person& one, std::size_t line) -> std::string {
    if (way == "only yes") return one.y ? "yes" : "";
    if (way == "unsure") return one.y && line % 2 == 0 ? "unsure" : truly(one);
    if (way == "sorted") return one.a < 0.2 ? truly(one) : "";
    if (way == "hard") return one.y && one.a < 0.7 ? "" : truly(one);
    return line < 150 ? truly(one) : "";
  });
  const json summary = review();
  CHECK(holds(summary["prevalence"]["interval"], share_of(all)));
  CHECK(prevalence_of(summary) == Approx(share_of(all)).margin(0.1));
  CHECK(has_notice(summary, "unanswered") == (way != "from the top"));
  CHECK(summary["review"]["open"] == 300 - summary["review"]["checked"].get<int>());
  if (way == "from the top") CHECK(width_of(summary) < 0.08);
}
