// The review loop on a folder, with all that people do to its sheets.
#include <set>

#include "people.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

struct Reviewer : Workplace {
  People all = people(1500);

  void fit(const std::string& flags = "--id id") const {
    write("t.csv",
          table_of(all, ",side", [](const Person& one) { return one.c > 0 ? ",east" : ",west"; }));
    run("propense fit t.csv --label s --out out " + flags);
  }

  json review(const std::string& flags = "") const { return run("propense review out " + flags); }

  static std::string sheet(int round) { return fmt::format("out/review/round-{}.csv", round); }

  std::vector<std::string> ids(int round) const { return columns_of(read(sheet(round))).at("id"); }

  bool is_positive(const std::string& id) const { return all.at(std::stoi(id.substr(1)) - 1).y; }

  // Answers the first rows truly, and returns how many are positive.
  int fill(int round, std::size_t rows = 1000, const std::string& header = "id,verified",
           char mark = ',') const {
    std::string text = header + "\n";
    int found = 0;
    std::size_t line = 0;
    for (const auto& id : ids(round)) {
      const bool is_answered = line++ < rows;
      text += id + mark + (!is_answered ? "" : is_positive(id) ? "yes" : "no") + "\n";
      found += is_answered && is_positive(id) ? 1 : 0;
    }
    write(sheet(round), text);
    return found;
  }

  double hidden() const {
    return static_cast<double>(
        std::ranges::count_if(all, [](const Person& one) { return one.y && !one.s; }));
  }
};

}  // namespace

TEST_CASE_METHOD(Reviewer, "checks overturn the model for a group that is never labeled") {
  for (Person& one : all) one.s = one.s && one.c <= 0;
  fit();
  const json before = json::parse(read("out/summary.json"));
  const std::string overview = before["overview"];
  CHECK(overview.find("Range") < overview.find("Prevalence"));
  CHECK_FALSE(holds(before["prevalence"]["interval"], share_of(all)));

  CHECK(review("--rows 300 --by side")["sheets"] == json::array({sheet(1)}));
  CHECK(read(sheet(1)).starts_with("id,verified,a,b,c,s,side\n"));
  const int found = fill(1);
  const json after = review();
  CHECK(after["review"]["rounds"] == 1);
  CHECK(after["review"]["checked"] == 300);
  CHECK(after["review"]["found"] == found);
  CHECK(holds(after["review"]["remaining"]["interval"], hidden() - found));
  CHECK(holds(after["prevalence"]["interval"], share_of(all)));
  const json& east = after["groups"][0];
  CHECK(east["group"] == "east");
  CHECK(holds(east["missed_interval"],
              std::ranges::count_if(all, [](const Person& one) { return one.y && one.c > 0; })));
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
    write(sheet(1), "id,verified\nP0,yes\n");
    refuses("propense review out", "is not one that this round drew");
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
  SECTION("the record is gone") {
    fs::remove_all(*this / "out/review/records");
    refuses("propense review out", "the record of its draw");
  }
  SECTION("the table moves") {
    fill(1);
    fs::rename(*this / "t.csv", *this / "renamed.csv");
    refuses("propense review out", "say where it is now with --data");
    CHECK(checked("--data renamed.csv") == 40);
    succeed(*this, "mkdir moved && mv out renamed.csv moved");
    CHECK(run("propense review moved/out")["review"]["checked"] == 40);
  }
  SECTION("the table changes") {
    fill(1);
    succeed(*this, "echo P9999,0,0,0,0,east >> t.csv");
    refuses("propense review out", "is not the table that was fitted");
    CHECK_THAT(warnings_of(run("propense run out/pipeline.yaml --out out")),
               Contains("count only for themselves"));
    CHECK(checked() == 40);
  }
  SECTION("another review holds the folder") {
    refuses("flock out propense review out", "another review");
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
  refuses("propense review out --rows 1", "every row is labeled, checked or on a sheet");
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
  refuses("propense review kept/untouched", "is not the table that was fitted");
}
