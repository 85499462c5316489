// The summary, verified rows, evaluate and the report, through the program.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/browser.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

const std::string fit = "propense fit data.csv --label diagnosed --id id ";
const std::string roles = "--class-features age,dose --propensity-features region ";

struct Patients : Workplace {
  Patients() { write("data.csv", patients_csv(2000)); }

  double true_prevalence() const { return mean(numbers_of(columns_of(read("data.csv")).at("y"))); }

  // A sheet as another program may draw it: every `step`th unlabeled row, from the `first`.
  void draw_sheet(const std::string& sheet, int first, int step) const {
    succeed(
        *this,
        fmt::format("awk -F, 'NR == 1 {{print \"id,verified,verified_probability\"}} "
                    "NR > 1 && !$5 && n++ % {1} == {0} {{print $1 \",,\" 1 / {1}}}' data.csv > {2}",
                    first, step, sheet));
  }

  // Answers the first `rows` of a sheet from the true classes.
  void fill_in(const std::string& sheet, int rows = 1000) const {
    succeed(*this, fmt::format("awk -F, -v OFS=, 'NR == FNR {{y[$1] = $6; next}} "
                               "FNR > 1 && FNR <= {1} + 1 {{$2 = y[$1] ? \"Yes\" : \"no\"}} 1' "
                               "data.csv {0} > filled && mv filled {0}",
                               sheet, rows));
  }
};

bool holds(const json& interval, double value) {
  return interval.at(0) <= value && value <= interval.at(1);
}

}  // namespace

TEST_CASE_METHOD(Patients, "the summary bounds the prevalence and finds who is under-labeled") {
  const json summary = run(fit + "--ignore y " + roles + GENERATE("", "--method joint"));
  const json& prevalence = summary["prevalence"];
  CHECK(summary["warnings"].empty());
  CHECK(holds(prevalence["interval"], true_prevalence()));
  CHECK(prevalence["interval_basis"] ==
        (summary["method"] == "joint" ? "resampling" : "standard_error"));
  CHECK(holds(prevalence["range"], prevalence["interval"][0]));
  CHECK(holds(prevalence["range"], prevalence["interval"][1]));
  CHECK(prevalence["range"][0] >= summary["labeled"].get<double>() / 2000);
  std::map<std::string, json> intervals;
  for (const json& entry : prevalence["assumptions"]) intervals[entry["name"]] = entry["interval"];
  for (const char* name : {"constant propensity", "probabilistic gap", "column roles"}) {
    CHECK(intervals.contains(name));
  }
  for (const int end : {0, 1}) {
    CHECK(intervals.at(prevalence["range_ends"][end])[end] == prevalence["range"][end]);
  }

  CHECK(summary["bias_test"]["test"] == "likelihood_ratio");
  CHECK(summary["bias_test"]["degrees_of_freedom"] == 2);
  CHECK(summary["bias_test"]["p_value"] < 1e-6);
  auto table = columns_of(read("data.csv"));
  std::map<std::string, Column> labels_of_positives;
  for (std::size_t i = 0; i < 2000; ++i) {
    if (table["y"][i] == "1")
      labels_of_positives[table["region"][i]].push_back(std::stod(table["diagnosed"][i]));
  }
  int labeled = 0;
  for (const json& group : summary["groups"]) {
    if (group["column"] != "region") continue;
    CHECK(holds(group["interval"], mean(labels_of_positives.at(group["group"]))));
    CHECK(group["interval"][1].get<double>() - group["interval"][0].get<double>() < 0.3);
    labeled += group["labeled"].get<int>();
  }
  CHECK(labeled == summary["labeled"]);
  for (const json& driver : summary["drivers"]) {
    const bool is_region = driver["column"] == "region";
    CHECK((driver["propensity"]["effect"] > 0.25) == is_region);
    CHECK((driver["class"]["effect"] > 0.25) == !is_region);
  }
  CHECK(summary["drivers"].size() == 3);
}

TEST_CASE_METHOD(Patients, "neither threads nor the truth column move the analysis") {
  const std::string method = "--method elkan_noto --set analysis.rows=1500 ";
  json first = run(fit + method + "--truth y --threads 1");
  const std::string report = read("propense-out/report.html");
  run(fit + method + "--truth y --threads 2");
  CHECK((read("propense-out/report.html") == report));
  json blind = run(fit + method + "--ignore y");
  CHECK(first.erase("truth") == 1);
  CHECK_THAT(first["overview"].get<std::string>(), Catch::StartsWith(blind["overview"]));
  CHECK(first.erase("overview") == blind.erase("overview"));
  CHECK(first.erase("timing") == blind.erase("timing"));
  CHECK(first == blind);
}

TEST_CASE_METHOD(Patients, "a known share leaves nothing to assumptions") {
  const json given = run(fit + "--ignore y --prevalence 0.4")["prevalence"];
  CHECK(given["range"][0] == Approx(0.4));
  CHECK(given["range"][1] == Approx(0.4));
  const json implied = run(fit + "--ignore y --label-frequency 0.5")["prevalence"];
  CHECK(holds(implied["interval"], true_prevalence()));
  CHECK(implied["range"] == implied["interval"]);
}

TEST_CASE_METHOD(Patients, "a part that cannot be done is a warning") {
  const json summary = run(fit + roles + "--ignore y --method naive " +
                           "--set analysis.bias_test.free_with_roles.propensity=absent " +
                           "--set analysis.assumptions='[{name: lost, propensity: absent}]'");
  CHECK_THAT(summary["warnings"].dump(),
             Contains("skipped the assumption 'lost'") && Contains("skipped the bias test"));
  CHECK(summary["prevalence"]["range"].is_null());
  CHECK(summary["bias_test"]["p_value"].is_null());
  CHECK(holds(summary["prevalence"]["interval"], summary["prevalence"]["estimate"]));
  CHECK_THAT(read("propense-out/report.html"), Contains("only checked rows can tell"));
  refuses(fit + "--set analysis.resampels=9", "did you mean 'resamples'");
}

TEST_CASE_METHOD(Patients, "tiny and sparse tables get a report") {
  write("tiny.csv", "x,s\n0.5,0\n3.5,1\n1.5,0\n2.25,0\n");
  CHECK(run("propense fit tiny.csv --label s --method naive")["rows"] == 4);
  CHECK_THAT(read("propense-out/report.html"), Contains("tiny.csv"));

  succeed(*this,
          "awk -F, 'NR > 1 {print $5, ($2 > 55 ? \"3:1\" : \"\"), 10 + NR % 300 \":1\"}' data.csv "
          "> words.svm");
  const json summary = run("propense fit words.svm --label s");
  CHECK(summary["groups"][1]["column"] == "column3");
  CHECK(summary["drivers"][0]["class"]["to"] == "not zero");
  CHECK_THAT(summary["warnings"].dump(), !Contains("skipped"));
}

TEST_CASE_METHOD(Patients, "a fit without a report removes the earlier one, but no other page") {
  const std::string quick = fit + "--ignore y --method naive ";
  run(quick + "--set analysis.assumptions=[]");
  REQUIRE(std::filesystem::exists(path() / "propense-out/report.html"));
  const json summary = run(quick + "--no-report");
  CHECK(summary["prevalence"]["interval"].is_null());
  CHECK_FALSE(std::filesystem::exists(path() / "propense-out/report.html"));
  write("propense-out/report.html", "mine");
  run(quick + "--no-report");
  CHECK(read("propense-out/report.html") == "mine");
}

TEST_CASE_METHOD(Patients, "a warning from the fit behind an assumption is passed on") {
  const json summary = run(fit + "--ignore y --method naive --set analysis.assumptions=" +
                           "'[{name: hasty, propensity: {use: sar_em, max_iterations: 1}}]'");
  CHECK_THAT(summary["warnings"].dump(),
             Contains("under the assumption 'hasty'") && Contains("did not converge"));
}

TEST_CASE_METHOD(Patients, "a sheet is not dropped from a pipeline unnoticed") {
  draw_sheet("one.csv", 0, 50);
  draw_sheet("two.csv", 1, 50);
  fill_in("one.csv");
  fill_in("two.csv");
  run(fit + "--ignore y --no-report --method naive --verified-sheets one.csv --out checked");
  const std::string again = "propense run checked/pipeline.yaml --out twice --verified-sheets ";
  CHECK_THAT(run(again + "two.csv")["warnings"].dump(), Contains("one.csv' is no longer in"));
  CHECK_THAT(run(again + "one.csv,two.csv")["warnings"].dump(), !Contains("no longer"));
}

TEST_CASE_METHOD(Patients, "a model that lends its propensity reads the table in its own way") {
  succeed(*this, "awk -F, -v OFS=, '$3 == \"\" {$3 = -999} 1' data.csv > coded.csv");
  const std::string start =
      "propense fit coded.csv --label diagnosed --id id --ignore y --no-report ";
  run(start + "--method naive --out judged");
  run(start + "--method joint --missing=-999 --out lender");
  const auto size = [&](const std::string& models) {
    return run("propense evaluate " + models + " coded.csv")["weighted"]["effective_sample_size"];
  };
  CHECK(size("--propensity-model lender judged") == size("--propensity-model lender lender"));
}

TEST_CASE_METHOD(Patients, "evaluate warns of a weighted figure that is out of range") {
  run(fit + "--ignore y --no-report --method joint " + roles);
  succeed(*this, "awk -F, 'NR == 1 || $5 == 1 || NR % 10 == 0' data.csv > enriched.csv");
  CHECK_THAT(
      run("propense evaluate propense-out enriched.csv --propensity-model propense-out")["warnings"]
          .dump(),
      Contains("outside 0 to 1"));
}

TEST_CASE_METHOD(Patients, "a sheet from elsewhere overrules any method") {
  const std::string method =
      GENERATE("--method naive", "--method lc --set propensity.posterior=logistic");
  const json before = run(fit + "--truth y --no-report " + method);
  draw_sheet("sheet.csv", 0, 5);
  fill_in("sheet.csv");
  const auto sheet = columns_of(read("sheet.csv"));

  const json after =
      run("propense run propense-out/pipeline.yaml --verified-sheets sheet.csv --out checked --set "
          "report=true");
  CHECK_FALSE(holds(after["prevalence"]["interval"], before["prevalence"]["estimate"]));
  CHECK(holds(after["prevalence"]["interval"], true_prevalence()));
  CHECK(after["prevalence"]["range"] == after["prevalence"]["interval"]);
  CHECK(after["verified"]["rows"] == sheet.at("id").size());

  // The saved model gives the same scores, but for the answers themselves.
  const auto scores = columns_of(read("checked/scores.csv"));
  auto predicted = columns_of(succeed(*this, "propense predict checked data.csv"));
  for (std::size_t k = 0; k < sheet.at("id").size(); ++k) {
    predicted["p_hidden"][std::stoi(sheet.at("id")[k]) - 1] =
        sheet.at("verified")[k] == "no" ? "0" : "1";
  }
  for (const char* name : {"p_positive", "propensity", "p_hidden"}) {
    CHECK((predicted.at(name) == scores.at(name)));
  }

  // So does the sheet as a spreadsheet might save it, and its columns joined to the table.
  succeed(*this, "sed 's/^0*//; s/,/;/g; s/\\./,/g; s/$/;\\r/' sheet.csv > saved.csv");
  succeed(*this,
          "awk -F, -v OFS=, 'NR == FNR {v[$1] = $2; p[$1] = $3; next} {print $0, v[$1], p[$1]}' "
          "sheet.csv data.csv > joined.csv");
  for (const char* input :
       {"data.csv --verified-sheets saved.csv", "joined.csv --verified verified"}) {
    const json same = run(fmt::format(
        "propense fit {} --label diagnosed --id id --ignore y --no-report {} --out by{}", input,
        method, input[0]));
    CHECK(same["prevalence"]["estimate"] == Approx(after["prevalence"]["estimate"].get<double>()));
  }
}

TEST_CASE_METHOD(Patients, "a review goes on from a sheet, and half a round still counts") {
  draw_sheet("first.csv", 0, 8);
  fill_in("first.csv");
  const json start = run(
      fit + "--ignore y --method naive --set analysis.assumptions=[] --verified-sheets first.csv");
  const json& one = start["prevalence"]["interval"];
  run("propense review propense-out --rows 600");
  fill_in("propense-out/review/round-1.csv", 300);
  succeed(*this, "rm first.csv");
  const json both = run("propense review propense-out");
  const json& two = both["prevalence"]["interval"];
  CHECK(both["verified"]["rows"] == start["verified"]["rows"].get<int>() + 300);
  CHECK(both["review"]["open"] == 300);
  CHECK(both["prevalence"]["estimate"] == Approx(true_prevalence()).margin(0.03));
  CHECK(two[1].get<double>() - two[0].get<double>() < one[1].get<double>() - one[0].get<double>());
}

TEST_CASE_METHOD(Patients, "answers that cannot be right are refused") {
  write("data.csv", "id,x,diagnosed\na,1.5,1\nb,0.2,0\nc,0.7,0\nc,2.5,0\n");
  const std::string quick = fit + "--method naive --no-report ";
  const auto refuses_sheet = [&](const std::string& rows, const std::string& message) {
    write("sheet.csv", "id,verified\n" + rows);
    refuses(quick + "--verified-sheets sheet.csv", message);
  };
  refuses_sheet("b,maybe\n", "sheet.csv:2");
  refuses_sheet("z,yes\n", "'z' is not in the table");
  refuses_sheet("b,yes\nb,no\n", "'b' is verified twice");
  write("sheet.csv", "id,verified\nb,\n");
  CHECK_THAT(run(quick + "--verified-sheets sheet.csv")["warnings"].dump(),
             Contains("nothing is corrected"));
  write("sheet.csv", "id,verified\na,no\n");
  CHECK_THAT(run(quick + "--verified-sheets sheet.csv")["warnings"].dump(),
             Contains("the label wins"));
  // The two rows of c are one case, which one answer settles.
  write("sheet.csv", "id,verified\nb,no\nc,yes\n");
  CHECK(run(quick + "--verified-sheets sheet.csv")["hidden_positives"] == 2);
}

TEST_CASE_METHOD(Patients, "evaluate comes close to the truth without it") {
  write("new.csv", patients_csv(8000, 2));
  run(fit + roles + "--truth y --no-report --method joint --out joint");
  run(fit + "--ignore y --no-report --method naive --out naive");
  const std::string by_its_own = "propense evaluate joint new.csv --propensity-model joint";
  const json blind = run(by_its_own);
  const json seeing = run(by_its_own + " --truth y");
  CHECK(blind["truth"].is_null());
  CHECK(blind["weighted"] == seeing["weighted"]);
  for (const char* key : {"accuracy", "precision", "recall", "f1", "auc"}) {
    CHECK(blind["weighted"][key] == Approx(seeing["truth"][key].get<double>()).margin(0.06));
  }
  CHECK(blind["weighted"]["effective_sample_size"] < blind["labeled"]);

  CHECK_THAT(run("propense evaluate naive new.csv")["warnings"].dump(), Contains("no propensity"));
  const json lent = run("propense evaluate naive - --propensity-model joint < new.csv");
  CHECK(lent["weighted"]["f1"].get<double>() < blind["weighted"]["f1"].get<double>() - 0.1);
  CHECK_THAT(succeed(*this, by_its_own), Contains("By weighted labels"));
  refuses("propense evaluate joint new.csv --truth z", "no column 'z'");
  refuses("cut -d, -f1-4 new.csv | propense evaluate joint -", "no column 'diagnosed'");
  refuses("propense evaluate joint new.csv --propensity-model naive", "no propensity to lend");
}

TEST_CASE_METHOD(Patients, "the report draws its charts and keeps users' text as text") {
  const std::string id = "<img src=x onerror=window.attacked=1>";
  const std::string column = "</script><script>window.attacked=1</script>";
  const std::string level = "<!--<script>&amp;{}" + std::string(150, 'w');
  auto table = columns_of(read("data.csv"));
  std::string csv = "<b>id,age,dose," + column + ",<i>label\n";
  for (std::size_t i = 0; i < 2000; ++i) {
    csv += fmt::format("{}{},{},{},{},{}\n", id, i, table["age"][i], table["dose"][i],
                       table["region"][i] == "west" ? level : table["region"][i],
                       table["diagnosed"][i]);
  }
  write("<u>.csv", csv);
  run("propense fit '<u>.csv' --id '<b>id' --label '<i>label' --class-features age,dose "
      "--propensity-features '" +
      column + "'");

  const std::string probe = R"js({
    errors,
    attacked: "attacked" in window || !!document.querySelector("main :is(img, script, b, i, u)"),
    overflow: document.documentElement.scrollWidth - innerWidth,
    text: document.querySelector("main").textContent,
    drawn: Object.values(Chart.instances).filter(({ctx, canvas}) =>
      ctx.getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0)).length,
  })js";
  const int width = GENERATE(360, 1100);
  const json page = json::parse(in_browser(read("propense-out/report.html"), probe, width));
  CHECK(page["errors"] == json::array());
  CHECK(page["attacked"] == false);
  CHECK(page["overflow"] <= 0);
  CHECK(page["drawn"] == 8);
  CHECK_THAT(page["text"], Contains(id) && Contains("<u>.csv") && Contains("<i>label") &&
                               Contains("where " + column + " is " + level));
}
