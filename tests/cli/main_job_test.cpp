// From a CSV to scores and back, through the program.
#include <nlohmann/json.hpp>
#include <set>

#include "statistics/metrics.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

const std::string fit = "propense fit data.csv --label diagnosed --id id --ignore y --no-report ";
const std::string quick_fit = fit + "--method pg --set propensity.posterior=logistic ";

struct Patients : Scratch {
  Patients() { write("data.csv", patients_csv(700)); }
  std::string scores(const std::string& folder = "propense-out") const {
    return read(folder + "/scores.csv");
  }
};

}  // namespace

TEST_CASE_METHOD(Patients, "fit writes coherent scores, in input order") {
  CHECK_THAT(succeed(*this, fit + "--method pg"), Contains("700 rows") && Contains("Prevalence"));
  CHECK(scores().starts_with("id,labeled,p_positive,propensity,p_hidden,rank\n000001,"));
  const auto input = columns_of(read("data.csv"));
  const auto output = columns_of(scores());
  CHECK(output.at("id") == input.at("id"));
  CHECK(output.at("labeled") == input.at("diagnosed"));

  const auto y = numbers_of(output.at("p_positive"));
  const auto e = numbers_of(output.at("propensity"));
  std::map<int, double> by_rank;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (output.at("labeled")[i] == "1") {
      REQUIRE((output.at("p_hidden")[i] + output.at("rank")[i]).empty());
      continue;
    }
    const double hidden = by_rank[std::stoi(output.at("rank")[i])] =
        std::stod(output.at("p_hidden")[i]);
    REQUIRE(hidden == Approx(y[i] * (1 - e[i]) / (1 - y[i] * e[i])).margin(1e-7));
  }
  CHECK(by_rank.rbegin()->first == std::ssize(by_rank));
  CHECK(std::ranges::is_sorted(by_rank, std::greater(), [](auto entry) { return entry.second; }));

  const auto summary = nlohmann::json::parse(read("propense-out/summary.json"));
  CHECK(summary["rows"] == 700);
  CHECK(summary["labeled"] == 700 - by_rank.size());
  CHECK(summary["method"] == "pg");
  CHECK(summary["prevalence"]["estimate"] == Approx(mean(y)));
  CHECK(summary["timing"]["fit"] <= summary["timing"]["total"]);
}

TEST_CASE_METHOD(Patients, "predict repeats the fit's scores on any rows and column order") {
  succeed(*this, fit + "--method " + GENERATE("pg", "naive"));
  auto expected = columns_of(scores());
  expected.erase("rank");
  CHECK(columns_of(succeed(*this, "propense predict propense-out/model.propense data.csv")) ==
        expected);

  // Three rows, the columns reversed, and no label.
  const auto three =
      columns_of(succeed(*this,
                         "awk -F, 'NR <= 4 {print $4 \",\" $3 \",\" $2 \",\" $1}' data.csv | "
                         "propense predict propense-out/model.propense -"));
  for (const char* name : {"id", "p_positive", "propensity"}) {
    CHECK(three.at(name) == std::vector(expected.at(name).begin(), expected.at(name).begin() + 3));
  }
  CHECK(three.at("labeled") == std::vector<std::string>(3));
  CHECK(std::ranges::count(three.at("p_hidden"), "") == 0);
}

TEST_CASE_METHOD(Patients,
                 "the result survives another thread count, a rerun and a shuffled truth") {
  succeed(*this, fit + "--method pg --threads 1 --seed 4");
  const std::string first = scores();
  const std::string model = read("propense-out/model.propense");
  succeed(*this, "propense run propense-out/pipeline.yaml --threads 3");
  CHECK(scores() == first);
  CHECK(read("propense-out/model.propense") == model);
  succeed(*this,
          "awk -F, -v OFS=, 'NR > 1 {$6 = $5 || NR % 2} 1' data.csv > other.csv\n"
          "propense fit other.csv --label diagnosed --id id --truth y --method pg --seed 4 "
          "--no-report");
  CHECK(scores() == first);
}

TEST_CASE_METHOD(Patients, "a YAML edit swaps the model") {
  const auto run = [&](const std::string& posterior) {
    write("jobs/job.yaml",
          "version: 1\nreport: no\ndata: {file: ../data.csv, label: diagnosed, "
          "id: id, ignore: y}\npropensity: {use: pg, posterior: " +
              posterior + "}\nlearner: weighted_risk\n");
    return nlohmann::json::parse(succeed(*this, "propense run jobs/job.yaml --json"))
        .at("components")
        .at("propensity.posterior");
  };
  CHECK(run("gp").contains("length_scale"));
  CHECK(run("logistic").contains("coefficients"));
  succeed(*this, quick_fit + "--out flags");
  CHECK(scores("flags") == scores());
}

TEST_CASE_METHOD(Patients, "deleting one library removes only that component") {
  succeed(*this, fit + "--method pg --out with-gp");
  succeed(*this,
          "B='" + build_dir().string() +
              "'; mkdir -p copy/bin copy/lib\n"
              "cp $B/bin/propense copy/bin; cp -a $B/lib/libpropense* $B/lib/propense copy/lib\n"
              "cp -rL $B/share copy; mv copy/lib/propense/plugins/gp.so .");
  const auto names = [&](const std::string& program) {
    const auto catalogue = nlohmann::json::parse(succeed(*this, program + " plugins list --json"));
    std::set<std::string> found;
    for (const auto& component : catalogue["components"]) found.insert(component["name"]);
    return found;
  };
  auto all = names("propense");
  CHECK(names("PROPENSE_PLUGIN_PATH=. copy/bin/propense") == all);
  CHECK(all.erase("gp") == 1);
  CHECK(names("PROPENSE_PLUGIN_PATH=: copy/bin/propense") == all);  // never the working directory

  succeed(*this, "copy/bin/" + quick_fit);
  for (const auto& line : {fit + "--method pg", std::string("propense predict with-gp data.csv")}) {
    const auto outcome = shell(*this, "copy/bin/" + line);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains("no installed plugin provides 'gp'"));
  }
}

TEST_CASE_METHOD(Patients, "bad input gets one message and status 2, and harms nothing") {
  succeed(*this, quick_fit +
                     "\nhead -c 900 propense-out/model.propense > cut.propense\n"
                     "sed '9s/,[01],\\([01]\\)$/,maybe,\\1/' data.csv > maybe.csv\n"
                     "sed 's/,1,1$/,0,1/' data.csv > none.csv; : > empty");
  const std::string before =
      succeed(*this, "find data.csv propense-out -type f | sort | xargs cksum");
  using Case = std::pair<std::string, const char*>;
  const std::vector<Case> cases{
      {"propense fit data.csv --label diagnosd", "did you mean 'diagnosed'"},
      {"propense fit data.csv", "--label"},
      {"propense fit absent.csv --label s", "absent.csv: no such file"},
      {"propense fit maybe.csv --label diagnosed", "'maybe'"},
      {"propense fit none.csv --label diagnosed", "none of the 700 rows"},
      {fit + "--lable x", "unexpected argument '--lable'"},
      {fit + "--id age", "--id"},
      {fit + "--seed 1.5", "--seed: expected a whole number"},
      {fit + "--threads two", "--threads"},
      {fit + "--prevalence 2", "expected a share"},
      {fit + "--method naive --prevalence 0.4", "cannot use a known prevalence"},
      {fit + "--set sede=1", "did you mean 'seed'"},
      {fit + "--set version=2", "reads version 1"},
      {fit + "--set floor", "KEY=VALUE"},
      {fit + "--plugin-dir absent", "no such plugin folder"},
      {fit + "--out data.csv", "expected a folder"},
      {"propense fit propense-out/scores.csv --label labeled", "would overwrite an input"},
      {"propense run propense-out/pipeline.yaml --seed 9", "would overwrite an input"},
      {"propense run empty", "is empty"},
      {"propense predict propense-out data.csv --out data.csv", "would overwrite an input"},
      {"propense predict cut.propense data.csv", "cut short"},
      {"propense predict empty data.csv", "empty"},
      {"propense predict data.csv data.csv", "not a Propense model"},
      {"propense plugins describe logstic", "did you mean 'logistic'"},
      {"propense", "expected a command"}};
  for (const auto& [line, message] : cases) {
    CAPTURE(line);
    const auto outcome = shell(*this, line);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Catch::StartsWith("error: ") && Contains(message));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(outcome.out.empty());
  }
  CHECK(succeed(*this, "find data.csv propense-out -type f | sort | xargs cksum") == before);
}

TEST_CASE_METHOD(Patients, "an interruption, a kill or a full disk leaves earlier results whole") {
  succeed(*this, quick_fit);
  const std::string listing = "find propense-out -type f | sort | xargs cksum";
  const std::string before = succeed(*this, listing);
  // The table comes through a pipe, so the program is known to be at work once that is written.
  write("large.csv", patients_csv(6000));
  const auto stopped_by = [&](const std::string& signal) {
    return shell(*this,
                 "set -m; rm -f pipe; mkfifo pipe\n"
                 "propense fit pipe --label diagnosed --id id --ignore y --method pg "
                 "--set propensity.posterior.inducing=all &\n"
                 "cat large.csv > pipe; kill -" +
                     signal + " $!; wait $!")
        .status;
  };
  CHECK(stopped_by("INT") == 130);
  CHECK(stopped_by("KILL") == 137);

  const auto full = shell(*this, "ulimit -f 8; " + quick_fit + "--set learner.floor=0.5");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, Contains(".csv: cannot write"));
  CHECK(shell(*this, "propense predict propense-out data.csv > /dev/full").status == 1);
  const auto closed = shell(*this, "propense predict propense-out large.csv | head -n 1");
  CHECK(closed.out + closed.err == "id,labeled,p_positive,propensity,p_hidden\n");
  CHECK(succeed(*this, listing) == before);
}

TEST_CASE_METHOD(Patients, "a progress bar is drawn on a terminal and nowhere else") {
  CHECK(shell(*this, fit + "--method pg").err.find('\r') == std::string::npos);
  CHECK_THAT(succeed(*this, "script -qec '" + fit + "--method pg' /dev/null"), Contains("% gp"));
  CHECK(succeed(*this, "script -qec '" + fit + "--method pg --quiet' /dev/null").empty());
}

TEST_CASE_METHOD(Patients, "a model that calls every row positive is flagged") {
  const auto outcome = shell(*this, quick_fit +
                                        "--set learner=none --set propensity.quantile=0.001 "
                                        "--set propensity.posterior.l2=1e6");
  CHECK_THAT(outcome.err, Contains("warning: the model calls every row positive"));
}

TEST_CASE("the examples run, and the demo finds most hidden positives") {
  const Scratch folder;
  const std::string name = GENERATE("demo", "custom");
  const auto file = source_dir() / "configs/examples" / (name + ".yaml");
  const auto truth = nlohmann::json::parse(
      succeed(folder, "propense run --json '" + file.string() + "'"))["truth"];
  CHECK(truth["hidden_found"].get<double>() > truth["hidden_positives"].get<double>() / 2);
}

TEST_CASE("the AUC counts ties as half, and weighted rows by their shares") {
  CHECK(statistics::auc(Column{1, 2, 2, 3}, Column{0, 0, 1, 1}) == Approx(3.5 / 4));
  // Pair (i, j) weighs w_i (1 - w_j). Those of weight 2, 0.5 and -0.5 are won; one of 1 is lost.
  CHECK(statistics::auc(Column{1, 2, 3}, Column{0, 2, 0.5}) == Approx((2 + 0.5 - 0.5) / 3));
}
