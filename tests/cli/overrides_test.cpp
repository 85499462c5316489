// Flags given over a saved pipeline or model take effect, or are refused.
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/program.hpp"

using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;

namespace {

const std::string fit = "propense fit data.csv --label diagnosed --id id --ignore y --no-report ";
const std::string rerun = "propense run first/pipeline.yaml ";

struct Saved : Workplace {
  Saved() {
    write("data.csv", patients_csv(400));
    succeed(*this, fit + "--method pg --set propensity.posterior=logistic --out first");
  }
};

}  // namespace

TEST_CASE_METHOD(Saved, "a method replaces the stages of a saved pipeline") {
  const std::string method =
      GENERATE("--method naive", "--method sar_em", "--set propensity.l2=5 --set method=joint");
  CHECK(run(rerun + method + " --out again")["method"] ==
        run(fit + method + " --out fresh")["method"]);
  CHECK(read("again/scores.csv") == read("fresh/scores.csv"));
  CHECK(read("again/scores.csv") != read("first/scores.csv"));
}

TEST_CASE_METHOD(Saved, "the summary names the method that ran") {
  CHECK(run(rerun + "--set learner.floor=0.2")["method"] == "pg");
  CHECK(run(rerun + "--set propensity=joint")["method"] == "joint");
  CHECK(run(fit + "--method naive --set learner=enhanced_naive")["method"] == "enhanced_naive");
}

TEST_CASE_METHOD(Saved, "a list that drops a saved pipeline's entry says so") {
  CHECK_THAT(run(rerun + "--ignore dose")["warnings"].dump(),
             Contains("'y' is no longer in data.ignore"));
  CHECK(run(rerun + "--ignore dose,y")["warnings"].empty());
}

TEST_CASE_METHOD(Saved, "scoring refuses a column that is absent, and a change to the fit") {
  const std::string predict = "propense predict first data.csv ";
  for (const std::string role : {"--id", "--label", "--truth"}) {
    refuses(predict + role + " absent", "no column 'absent' for " + role);
  }
  refuses("propense estimate first data.csv --weight absent", "no column 'absent'");
  for (const std::string change : {"--ignore age", "--match-case", "--set data.class_features=age",
                                   "--set data.scale_indicators=true"}) {
    refuses(predict + change, "only a new fit can change that");
  }
  CHECK(succeed(*this, predict + "--label diagnosed --id id --ignore y") ==
        succeed(*this, predict));
}

TEST_CASE_METHOD(Saved, "a preset that hides a built-in one is pointed out") {
  succeed(*this, "mkdir mine; echo 'learner: naive' > mine/lbe.yaml");
  CHECK_THAT(shell(*this, "propense plugins list --plugin-dir mine").err,
             Contains("lbe.yaml: the preset is hidden by mine/lbe.yaml"));
}

TEST_CASE_METHOD(Saved, "simulate refuses column roles") {
  refuses(
      "propense simulate data.csv --truth y --labels constant --set data.propensity_features=age",
      "takes no column roles");
}

TEST_CASE_METHOD(Saved, "writing to /dev/stdout adds to a log") {
  succeed(*this, "echo earlier > log; propense predict first data.csv --out /dev/stdout >> log");
  CHECK(read("log") == "earlier\n" + succeed(*this, "propense predict first data.csv"));
}

TEST_CASE_METHOD(Workplace, "a flag that a message suggests gives a shell its value as one word") {
  const std::string column = "samplingwt of the owner's $share";
  std::string csv = "x,s," + column + ",pweight\n";
  for (int row = 0; row < 40; ++row)
    csv += std::to_string(row) + (row % 4 ? ",0,1,2\n" : ",1,2,1\n");
  write("data.csv", csv);
  const std::string message = shell(*this, "propense fit data.csv --label s").err;
  const auto start = message.find("--weight ");
  REQUIRE(start != std::string::npos);
  const std::string flag = message.substr(start, message.find(" if it is") - start);
  CHECK(succeed(*this, "printf '%s|' " + flag) == "--weight|" + column + "|");
}

TEST_CASE_METHOD(Saved, "an output that is named like a workbook gets one refusal") {
  CHECK(shell(*this, "propense predict first data.csv --out scores.xlsx").err ==
        "error: scores.xlsx: the result is CSV, and not .xlsx; give it a name that ends in .csv\n");
}
