// A review outlasts what happens to its table, its fit and its sheets over the weeks.
#include <set>

#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

// A fit, and 300 true answers.
struct Reviewed : Reviewer {
  json first;
  std::set<int> checked;

  void start(const std::string& flags = "--id id") {
    for (Person& one : all) one.s = one.s && one.c < 0.5;
    fit(flags);
    review("--rows 300");
    write_in(1, [&](const Person& one, auto) {
      checked.insert(one.number);
      return one.y ? "yes" : "no";
    });
    first = review();
    REQUIRE(holds(first["prevalence"]["interval"], share_of(all)));
  }

  void append(People more) {
    for (Person& one : more) one.number += 100'000;
    all.insert(all.end(), more.begin(), more.end());
    write_table();
  }

  void check_the_same(const json& now, double margin = 0.002) const {
    CHECK(now["prevalence"]["interval_basis"] == "verified_rows");
    CHECK(now["review"]["checked"] == 300);
    CHECK(prevalence_of(now) == Approx(prevalence_of(first)).margin(margin));
    CHECK(width_of(now) == Approx(width_of(first)).margin(2 * margin));
  }

  // Just the checked rows have their own class for a score.
  void check_the_answers_stay() const {
    const auto scores = columns_of(read("out/scores.csv")).at("p_hidden");
    for (std::size_t row = 0; row < all.size(); ++row) {
      if (all[row].s) continue;
      const bool has_answer = scores[row] == "0" || scores[row] == "1";
      REQUIRE(has_answer == checked.contains(all[row].number));
      if (has_answer) REQUIRE((scores[row] == "1") == all[row].y);
    }
  }
};

}  // namespace

TEST_CASE_METHOD(Reviewed, "small changes to the table leave the answer as it was") {
  start();
  SECTION("one row is appended") {
    append({{1, 0.1, 0.2, 0.3, true, false}});
    const json now = review();
    check_the_same(now);
    CHECK(now["review"]["unreached"] == 1);
  }
  SECTION("the found rows are labeled") {
    for (Person& one : all) one.s = one.s || (one.y && checked.contains(one.number));
    write_table();
    const json now = GENERATE(true, false) ? review() : fit();
    check_the_same(now, 1e-4);
    CHECK(now["verified"]["rows"] == 300);
    CHECK(now["hidden_positives"].get<double>() ==
          Approx(first["review"]["remaining"]["estimate"].get<double>()).margin(0.2));
  }
  SECTION("a late label arrives") {
    std::ranges::find_if(all, [&](const Person& one) {
      return one.y && !one.s && !checked.contains(one.number);
    })->s = true;
    write_table();
    check_the_same(review());
  }
  SECTION("the same fit is run again") { check_the_same(fit(), 1e-9); }
  SECTION("another method is fitted, to fewer columns") {
    const json now = fit("--id id --method joint --ignore c,side");
    CHECK(now["verified"]["rows"] == 300);
    CHECK(holds(now["prevalence"]["interval"], share_of(all)));
  }
  SECTION("a row that a check called no is labeled") {
    std::ranges::find_if(all, [&](const Person& one) {
      return !one.y && checked.contains(one.number);
    })->s = true;
    const json now = fit();
    CHECK(now["review"]["conflicts"] == 1);
    CHECK(has_notice(now, "label_overrules"));
    CHECK(prevalence_of(now) > prevalence_of(first));
  }
  check_the_answers_stay();
}

TEST_CASE_METHOD(Reviewed, "a new month is unreached until a round draws mostly from it") {
  start();
  People month = people(700, 2, 0);
  for (Person& one : month) one.s = false;  // its labels have not come yet
  append(month);
  const json waiting = review("--rows 100");
  CHECK(waiting["review"]["unreached"] == 700);
  CHECK(waiting["review"]["open"] == 100);
  CHECK(waiting["verified"]["rows"] == 300);
  CHECK(width_of(waiting) > 2 * width_of(first));
  CHECK(std::ranges::count_if(ids(2), [&](auto id) { return person(id).number > 100'000; }) == 80);
  answer_all(2);
  const json reached = review();
  CHECK(reached["review"]["unreached"] == 0);
  CHECK(holds(reached["prevalence"]["interval"], share_of(all)));
  CHECK(width_of(reached) < width_of(waiting));
}

TEST_CASE_METHOD(Reviewed, "the count holds when rows leave the table") {
  start();
  const People before = all;
  const auto leaves = GENERATE(as<std::string>(), "the first third", "the found", "the checked");
  CAPTURE(leaves);
  std::erase_if(all, [&](const Person& one) {
    if (leaves == "the first third") return one.number <= 500;
    return checked.contains(one.number) && (one.y || leaves == "the checked");
  });
  write_table();
  const json now = review();
  CHECK(has_notice(now, "rows_gone"));
  CHECK(now["prevalence"]["interval_basis"] == "verified_rows");
  CHECK(holds(now["prevalence"]["interval"], share_of(all)));
  CHECK(width_of(now) < 0.15);

  all = before;
  write_table();
  check_the_same(review(), 1e-6);
}

TEST_CASE_METHOD(Reviewed, "a column that records the review is left out") {
  start();
  const std::string how = GENERATE("a mark", "the answers", "a date", "a level", "an old level");
  CAPTURE(how);
  const bool is_new = !how.ends_with("level");
  write("t.csv", table_of(all, is_new ? ",side,noted" : ",side", [&](const Person& one) {
          const bool is_checked = checked.contains(one.number);
          const std::string side = one.c > 0 ? ",east" : ",west";
          if (how == "a mark") return side + (is_checked || one.s ? ",1" : ",0");
          if (how == "the answers") return side + (is_checked && one.y ? ",yes" : ",");
          if (how == "a date")
            return side + fmt::format(",{}-05-{}", is_checked ? 2025 : 2024, 10 + one.number % 20);
          if (how == "a level") return is_checked ? ",done" : side;
          return is_checked ? ",east" : one.c > 1 ? side : ",west";
        }));
  const json reopened = review();
  CHECK(has_notice(reopened, is_new ? "new_since_fit" : "follows_review"));
  check_the_same(reopened, is_new ? 1e-9 : 0.005);
  const json refitted = run("propense fit t.csv --label s --id id --out out");
  CHECK(has_notice(refitted, "follows_review"));
  check_the_same(refitted, 0.005);
  check_the_same(review(), 0.005);
}

TEST_CASE_METHOD(Reviewed, "a column is left out once the found rows move to its common level") {
  start(GENERATE("--id id", "--id id --group id"));
  const auto is_found = [&](const Person& one) { return one.y && checked.contains(one.number); };
  const bool are_labeled = GENERATE(false, true);
  for (Person& one : all) one.s = one.s || (are_labeled && is_found(one));
  std::ranges::sort(all, {}, &Person::a);
  write("t.csv", table_of(all, ",side", [&](const Person& one) {
          return one.c > 0 || is_found(one) ? ",east" : ",west";
        }));
  const json reopened = review();
  CHECK(has_notice(reopened, "follows_review"));
  check_the_same(reopened, 0.005);
  CHECK(has_notice(run("propense fit t.csv --label s --id id --out out"), "follows_review"));
  CHECK_FALSE(has_notice(run("propense fit t.csv --label s --id id --keep side --out out"),
                         "follows_review"));
}

TEST_CASE_METHOD(Reviewed, "edits that do not record the review leave a column in") {
  start();
  const std::string how = GENERATE("corrections", "new measurements", "all rows", "all positives");
  CAPTURE(how);
  for (Person& one : all) {
    if (how == "new measurements" && checked.contains(one.number)) one.a += 0.01;
  }
  write("t.csv", table_of(all, ",side", [&](const Person& one) {
          const bool is_turned =
              (how == "corrections" && checked.contains(one.number) && one.number % 20 == 0) ||
              (how == "all rows" && one.number % 3 == 0) ||
              (how == "all positives" && one.y && one.number % 2 == 0);
          return (one.c > 0) != is_turned ? ",east" : ",west";
        }));
  const json reopened = review();
  CHECK(has_notice(reopened, "refitted"));
  CHECK_FALSE(has_notice(reopened, "follows_review"));
}

TEST_CASE_METHOD(Reviewer, "a column that changed before its rows were drawn stays a feature") {
  const auto write_with_alerts = [&](int below) {
    write("t.csv", table_of(all, ",alert", [&](const Person& one) {
            const bool is_old = one.number % 9 == 0;
            return is_old || (one.y && !one.s && one.number < below) ? ",1" : ",0";
          }));
  };
  write_with_alerts(0);
  run("propense fit t.csv --label s --id id --out out");
  review("--rows 10");
  answer_all(1);
  write_with_alerts(1000);
  review("--rows 200 --goal find");
  answer_all(2);
  CHECK_FALSE(has_notice(run("propense fit t.csv --label s --id id --out out"), "follows_review"));
}

TEST_CASE_METHOD(Reviewer, "a predictor whose rows a search has used up stays a feature") {
  const auto write_with_flag = [&] {
    write("t.csv", table_of(all, ",flag",
                            [](const Person& one) { return one.y && one.a > 1 ? ",1" : ",0"; }));
  };
  write_with_flag();
  run("propense fit t.csv --label s --id id --out out");
  for (const int round : {1, 2, 3}) {
    review("--rows 100 --goal find");
    answer_all(round);
  }
  CHECK_FALSE(has_notice(run("propense fit t.csv --label s --id id --out out"), "follows_review"));
}

TEST_CASE_METHOD(Reviewer, "the money missed holds when the found rows leave the table") {
  all = people(3000);
  const auto amount = [](const Person& one) { return std::round(100 * std::exp(1.2 * one.c)); };
  const auto write_with_amounts = [&] {
    write("t.csv", table_of(all, ",amount",
                            [&](const Person& one) { return fmt::format(",{}", amount(one)); }));
  };
  write_with_amounts();
  run("propense fit t.csv --label s --id id --value amount --out out");
  review("--rows 400");
  answer_all(1);
  const auto drawn = ids(1);
  std::erase_if(all, [&](const Person& one) {
    return one.y && std::ranges::count(drawn, fmt::format("P{}", one.number)) > 0;
  });
  write_with_amounts();
  double truth = 0;
  for (const Person& one : all) truth += one.y && !one.s ? amount(one) : 0;
  const json missed = review()["value"]["missed"];
  CHECK(holds(missed["interval"], truth));
  CHECK(missed["estimate"].get<double>() == Approx(truth).epsilon(0.3));
}

TEST_CASE_METHOD(Reviewer, "a review keeps an aim that was given without a draw") {
  fit("--id id --no-report --method joint");
  review("--recall 0.9");
  CHECK(review()["review"]["recall"]["target"] == 0.9);
  CHECK(review("--rows 10")["review"]["history"][0]["goal"] == "find");
  review("--recall 0 --goal estimate");
  const json later = review("--rows 10");
  CHECK(later["review"]["recall"]["target"].is_null());
  CHECK(later["review"]["history"][1]["goal"] == "estimate");
  CHECK(later["sheets"] == json{sheet(2)});
}

TEST_CASE_METHOD(Reviewed, "answers follow their rows through a new order") {
  start(GENERATE("--id id", "--ignore id"));
  std::ranges::sort(all, {}, &Person::a);
  write_table();
  // A spreadsheet drops the zeros at the end of a number.
  succeed(*this, "sed -Ei 's/(\\.[0-9]*[1-9])0+,/\\1,/g' t.csv");
  const json now = review();
  CHECK_FALSE(has_notice(now, "refitted"));
  check_the_same(now, 1e-4);
  check_the_answers_stay();
}

TEST_CASE_METHOD(Reviewer, "rows that nothing tells apart keep their count of answers") {
  for (Person& one : all) one = {one.number, std::round(one.a), std::round(one.b), 0, one.y, one.s};
  fit("--ignore id,side,c --method joint");
  review("--rows 300");
  const auto sheet_rows = columns_of(read(sheet(1))).at("row");
  std::string answers = "row,verified\n";
  for (const auto& row : sheet_rows)
    answers += row + (all[std::stoi(row) - 1].y ? ",yes\n" : ",no\n");
  write(sheet(1), answers);
  const json first = review();

  for (const auto& row : sheet_rows) all[std::stoi(row) - 1].s = all[std::stoi(row) - 1].y;
  if (GENERATE(true, false)) std::ranges::reverse(all);
  write_table();
  const json now = review();
  CHECK(now["review"]["conflicts"] == 0);
  CHECK(prevalence_of(now) == Approx(prevalence_of(first)).margin(1e-4));
  CHECK(now["review"]["remaining"]["estimate"] == Approx(now["hidden_positives"].get<double>()));
}

TEST_CASE_METHOD(Reviewed, "another table or label in a reviewed folder is refused") {
  start();
  const std::string scores = read("out/scores.csv");
  all = people(1500, 7);
  write_table();
  refuses("propense fit t.csv --label s --id id --out out", "fit into another folder");
  refuses("propense review out", "seem to be of other rows");
  for (Person& one : all) one.number += 100'000;
  write_table();
  refuses("propense fit t.csv --label s --id id --out out", "has none of the rows");
  CHECK(read("out/scores.csv") == scores);
}

TEST_CASE_METHOD(Reviewer, "a sheet is read under any name, in parts, and with spoilt ids") {
  write("t.csv", table_of(all));
  succeed(*this, "awk -F, -v OFS=, 'NR > 1 {$1 = sprintf(\"440902%06d\", NR)} 1' t.csv > long.csv");
  run("propense fit long.csv --label s --id id --out out --no-report --method joint");
  review("--rows 40");
  answer_all(1);
  succeed(*this, "cd out/review && " +
                     std::string(GENERATE(
                         "mv round-1.csv 'round-1 (1).csv'",
                         "head -n 21 round-1.csv > round-1-a.csv && sed 2,21d round-1.csv > "
                         "round-1-b.csv && rm round-1.csv",
                         "sed -Ei '2,$s/^[0-9]+/4.40902E+11/' round-1.csv",
                         "sed -i '1s/verified/Outcome/; 1s/key/Code/' round-1.csv")));
  write("out/review/criteria.txt", "What counts as a case.\n");
  const json summary = review();
  CHECK(summary["review"]["checked"] == 40);
  CHECK(summary["sheets"].empty());
  CHECK_THAT(warnings_of(summary), Contains("criteria.txt: is not read"));
}

TEST_CASE_METHOD(Reviewer, "answers are kept once read, and an outdated copy undoes nothing") {
  fit("--id id --no-report --method joint");
  review("--rows 40");
  answer_all(1);
  const int found = std::ranges::count_if(ids(1), [&](auto id) { return is_positive(id); });

  SECTION("read by run, and then deleted") {
    run("propense run out/pipeline.yaml --out " + std::string(GENERATE("out", "again")));
    fs::remove(*this / sheet(1));
    CHECK(review()["review"]["found"] == found);
  }
  SECTION("changed on one of two copies") {
    fs::copy(*this / sheet(1), *this / "out/review/backup.csv");
    review();
    write_in(1, [](const Person&, auto) { return "yes"; });
    CHECK(review()["review"]["found"] == 40);
    CHECK(review()["review"]["found"] == 40);
  }
  SECTION("only the ids were sorted") {
    succeed(*this,
            fmt::format("(echo id; sed 1d {0} | cut -d, -f1 | sort) > ids && cut -d, -f2- {0} | "
                        "paste -d, ids - > mixed && mv mixed {0}",
                        sheet(1)));
    refuses("propense review out", "the key of another row");
  }
  SECTION("a filled sheet is no place for scores") {
    const std::string filled = read(sheet(1));
    refuses("propense predict out t.csv --out " + sheet(1), "holds answers");
    CHECK(read(sheet(1)) == filled);
  }
  SECTION("a fit waits for the folder") {
    succeed(
        *this,
        "flock out sh -c 'touch held; sleep 0.5; cp out/summary.json before' & until [ -e held ]; "
        "do sleep 0.01; done; cp out/summary.json first; propense fit t.csv --label s --id id "
        "--no-report --method naive --out out; wait; cmp first before");
    CHECK(json::parse(read("out/summary.json"))["method"] == "naive");
  }
  SECTION("no row remains") {
    review("--rows 5000");
    answer_all(2);
    const json summary = review("--rows 10");
    CHECK(has_notice(summary, "no_rows_left"));
    CHECK(summary["sheets"].empty());
    CHECK(prevalence_of(summary) == Approx(share_of(all)));
  }
}

TEST_CASE_METHOD(Reviewer, "a table's columns may have the names of a sheet's") {
  write("t.csv", table_of(all, ",verified,key,note", [](const Person&) { return ",x,y,z"; }));
  run("propense fit t.csv --label s --id id --out out --no-report --method joint");
  review("--rows 5");
  CHECK(read(sheet(1)).starts_with(
      "id,verified,note,reviewer,key,a,b,c,s,verified_in_table,key_in_table,note_in_table\n"));
}
