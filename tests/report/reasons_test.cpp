// Reasons and hidden.csv, through the program.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "propense/random.hpp"
#include "statistics/odds.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using Catch::StartsWith;
using nlohmann::json;

namespace {

// Either a high x0 or a high x1 makes a positive, and the uninsured are seldom labeled.
std::string two_causes_csv(int rows, int columns) {
  Random random(3);
  std::string csv = "id,insured,s";
  for (int j = 0; j < columns; ++j) csv += fmt::format(",x{}", j);
  for (int row = 0; row < rows; ++row) {
    std::vector<double> x(columns);
    for (double& value : x) value = random.normal();
    const auto causes = [&](double value) {
      return random.bernoulli(statistics::sigmoid(5 * (value - 1.2)));
    };
    const bool y = causes(x[0]) || causes(x[1]);
    const bool is_insured = random.bernoulli(0.75);
    const bool s = random.bernoulli(is_insured ? 0.7 : 0.2) && y;
    csv += fmt::format("\n{},{},{:d}", row, is_insured ? "yes" : "no", s);
    for (const double value : x) csv += fmt::format(",{:.3f}", value);
  }
  return csv + "\n";
}

// The column that alone explains a row, or nothing.
std::string clear_cause(const TextColumns& list, std::size_t k) {
  const double first = std::stod(list.at("x0")[k]);
  const double second = std::stod(list.at("x1")[k]);
  if (std::max(first, second) < 1.5 || std::min(first, second) > 0.5) return "";
  return first > second ? "x0" : "x1";
}

const std::string fit_causes = "propense fit data.csv --label s --id id --no-report --out out ";
const std::string fit_patients =
    "propense fit data.csv --label diagnosed --id id --truth y --no-report --out out ";

}  // namespace

TEST_CASE_METHOD(Workplace, "the first reason is the planted cause") {
  const auto [method, columns] = GENERATE(table<std::string, int>(
      {{"auto", 6}, {"auto", 60}, {"joint", 6}, {"naive", 60}, {"bagging", 6}}));
  CAPTURE(method, columns);
  write("data.csv", two_causes_csv(4000, columns));
  run(fit_causes + "--method " + method);
  const auto list = columns_of(read("out/hidden.csv"));
  int clear = 0;
  int right = 0;
  for (std::size_t k = 0; k < list.at("id").size(); ++k) {
    const std::string cause = clear_cause(list, k);
    if (cause.empty()) continue;
    ++clear;
    right += list.at("reason_1")[k].starts_with(
                 fmt::format("{} = {} (", cause, std::stod(list.at(cause)[k])))
                 ? 1
                 : 0;
  }
  CHECK(clear > 80);
  CHECK(right >= 0.95 * clear);
}

TEST_CASE_METHOD(Workplace, "looking positive is told from being overlooked") {
  write("data.csv", two_causes_csv(4000, 4));
  run(fit_causes + "--class-features x0,x1,x2,x3 --propensity-features insured");
  const auto list = columns_of(read("out/hidden.csv"));
  int uninsured = 0;
  for (std::size_t k = 0; k < list.at("id").size(); ++k) {
    if (clear_cause(list, k).empty()) continue;
    const std::string all =
        list.at("reason_1")[k] + list.at("reason_2")[k] + list.at("reason_3")[k];
    const bool is_uninsured = list.at("insured")[k] == "no";
    uninsured += is_uninsured ? 1 : 0;
    CHECK_THAT(all, Contains("): looks positive"));
    CHECK(Contains("insured = no: would be overlooked").match(all) == is_uninsured);
  }
  CHECK(uninsured > 30);
}

TEST_CASE_METHOD(Workplace, "reasons do not depend on whether the model remembers the row") {
  write("data.csv", patients_csv(600));
  run(fit_patients);
  succeed(
      *this,
      R"(awk -F, -v OFS=, 'NR > 1 {$2 = sprintf("%.4f", $2 + 0.0001)} 1' data.csv > nudged.csv)");
  const auto seen = columns_of(succeed(*this, "propense predict out data.csv --reasons 3"));
  const auto unseen = columns_of(succeed(*this, "propense predict out nudged.csv --reasons 3"));
  const auto column_of = [](const std::string& reason) {
    return reason.substr(0, reason.find(' '));
  };
  int moved = 0;
  int changed = 0;
  for (std::size_t i = 0; i < 600; ++i) {
    moved += std::abs(std::stod(seen.at("p_positive")[i]) - std::stod(unseen.at("p_positive")[i])) >
                     0.002
                 ? 1
                 : 0;
    for (const char* name : {"reason_1", "reason_2", "reason_3"})
      changed += column_of(seen.at(name)[i]) != column_of(unseen.at(name)[i]) ? 1 : 0;
  }
  CHECK(moved > 100);
  CHECK(changed <= 3);
}

TEST_CASE_METHOD(Workplace, "hidden.csv agrees with the scores, the table and predict") {
  write("data.csv", patients_csv(2000));
  run(fit_patients + "--threads 1");
  const std::string text = read("out/hidden.csv");
  CHECK_THAT(text,
             StartsWith("id,rank,p_hidden,reason_1,reason_2,reason_3,age,dose,region,diagnosed\n"));
  const auto list = columns_of(text);
  const auto scores = columns_of(read("out/scores.csv"));
  const auto cells = columns_of(read("data.csv"));
  const auto predicted = columns_of(succeed(*this, "propense predict out data.csv --reasons 4"));
  REQUIRE(list.at("id").size() == 1000);
  CHECK(predicted.contains("reason_4"));
  for (std::size_t k = 0; k < 1000; ++k) {
    const int row = std::stoi(list.at("id")[k]) - 1;
    const auto agree = [&](const TextColumns& other, std::initializer_list<const char*> names) {
      for (const char* name : names) REQUIRE(list.at(name)[k] == other.at(name)[row]);
    };
    REQUIRE(list.at("rank")[k] == std::to_string(k + 1));
    agree(scores, {"rank", "p_hidden"});
    agree(cells, {"id", "age", "dose", "region"});
    agree(predicted, {"reason_1", "reason_2", "reason_3"});
  }
  run(fit_patients + "--threads 2");
  CHECK((read("out/hidden.csv") == text));
}

TEST_CASE_METHOD(Workplace, "a review keeps --top, and takes checked rows off the list") {
  write("data.csv", patients_csv(1000));
  run(fit_patients + "--top 30 --method joint");
  run("propense review out --rows 200 --goal find");
  succeed(*this, "sed -i -E '2,$s/^([0-9]+),/\\1,yes/' out/review/round-1.csv");
  run("propense review out");
  const auto ids = columns_of(read("out/hidden.csv")).at("id");
  const auto checked = columns_of(read("out/review/round-1.csv")).at("id");
  CHECK(ids.size() == 30);
  CHECK(std::ranges::find_first_of(ids, checked) == ids.end());
  run("propense review out --top 5");
  CHECK(columns_of(read("out/hidden.csv")).at("id").size() == 5);
  run(fit_patients + "--top 0 --method naive");
  CHECK(std::ranges::count(read("out/hidden.csv"), '\n') == 1);
  refuses(fit_patients + "--top=-1", "at least 0");
  refuses("propense predict out data.csv --reasons 1000", "from 0 to 100");
}

TEST_CASE_METHOD(Workplace, "reasons are in the user's own values") {
  std::string csv = "rank,share,seen,flag,=sum,s\n";
  Random random(1);
  for (int row = 0; row < 600; ++row) {
    const bool s = row % 4 == 0;
    const auto is_telling = [&] { return random.bernoulli(s ? 0.45 : 0.05); };
    csv += fmt::format("{},{}%,2024-0{}-1{},{:d},{},{:d}\n",
                       is_telling() ? "" : std::to_string(random.below(9)),
                       is_telling() ? 40 : 10 + random.below(3), is_telling() ? 9 : 1,
                       random.below(3), is_telling(), is_telling() ? "odd" : "even", s);
  }
  write("data.csv", csv);
  run(GENERATE("propense fit data.csv", "cat data.csv | propense fit -") +
      std::string(" --label s --method naive --no-report --out out"));
  const std::string list = read("out/hidden.csv");
  CHECK_THAT(list, Contains("reason_3,rank_in_table,share,seen,flag,'=sum"));
  for (const char* reason :
       {",rank is missing:", ",share = 40% (typically 11%):",
        ",seen = 2024-09-11 (typically 2024-01-11):", ",flag = 1:", ",'=sum = odd:"}) {
    CAPTURE(reason);
    CHECK(Contains(reason).match(list));
  }
}

TEST_CASE_METHOD(Workplace, "a sparse row's reason is found among its many entries") {
  std::string lines;
  Random random(1);
  for (int row = 0; row < 1000; ++row) {
    const bool y = row % 3 == 0;
    lines += fmt::format("{:d}", y && random.bernoulli(0.6));
    for (int j = 1; j <= 300; ++j) {
      if (j == 250 ? y : random.bernoulli(0.1)) lines += fmt::format(" {}:2", j);
    }
    lines += "\n";
  }
  write("words.svm", lines);
  run("propense fit words.svm --label s --method naive --no-report --top 50 --out out");
  const auto list = columns_of(read("out/hidden.csv"));
  int positives = 0;
  for (std::size_t k = 0; k < 50; ++k) {
    if (std::stoi(list.at("row")[k]) % 3 != 1) continue;
    ++positives;
    CHECK(list.at("reason_1")[k] == "column250 = 2: looks positive");
  }
  CHECK(positives > 40);
}

TEST_CASE_METHOD(Workplace, "models of the first release give reasons, and the same scores") {
  const std::string line = fmt::format("propense predict '{0}/models/{1}.propense' '{0}/train.csv'",
                                       (source_dir() / "tests/release/1").string(),
                                       GENERATE("auto", "joint", "verified"));
  const auto with = columns_of(succeed(*this, line + " --reasons 1"));
  for (const auto& [name, cells] : columns_of(succeed(*this, line))) CHECK(with.at(name) == cells);
  CHECK(std::ranges::count(with.at("reason_1"), "") < std::ssize(with.at("reason_1")) / 2);
}
