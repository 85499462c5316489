// Experiments, through the programs.
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense::testing;
using Catch::Contains;
using nlohmann::json;
using Names = std::set<std::string>;

namespace {

// Two cores must do for three ranks, as root if need be, and they talk only through memory.
// Open MPI leaks from modules that it has unloaded by the end, so no suppression can name them.
const std::string mpirun =
    "ASAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca "
    "btl self,vader ";

bool lacks_mpi() {
  if (std::filesystem::exists(build_dir() / "bin/propense-mpi")) return false;
  skip("propense-mpi was not built");
  return true;
}

struct Study : Scratch {
  Study() {
    write("patients.csv", patients_csv(300));
    write("study.yaml", R"(version: 1
experiment:
  data:
    - {file: patients.csv, truth: y, id: id, ignore: [diagnosed]}
    - {name: made, sampler: {use: artif, rows: 200, columns: 3}}
  labels: [scaled, {use: constant, c: [0.4, 0.8]}]
  methods: [oracle, naive, {method: pg, propensity: {posterior: logistic}}]
  repeats: 2
)");
  }

  // Each change is KEY=VALUE under `experiment`.
  static std::string command(std::initializer_list<std::string> changes) {
    std::string line = "propense run study.yaml --out out";
    for (const auto& change : changes) line += " --set 'experiment." + change + "'";
    return line;
  }

  json run(std::initializer_list<std::string> changes = {}, const std::string& more = "") const {
    return json::parse(succeed(*this, command(changes) + " --json " + more));
  }

  Names column(const std::string& name) const {
    const auto cells = columns_of(read("out/results.csv")).at(name);
    return {cells.begin(), cells.end()};
  }

  // The lines of results.csv that match, timings aside.
  std::string results(const std::string& pattern = "") const {
    return succeed(*this, "grep -v ,seconds, out/results.csv | grep -E '" + pattern + "' | sort");
  }

  double value(const std::string& place) const {
    const std::string line = results("^" + place + ",");
    return std::stod(line.substr(place.size() + 1));
  }
};

// Rows 0 to 199 train and the rest test. y is x > 0 but for the training rows in `flipped`, and
// every second positive is labeled. The last row, a negative, stands at `last_x`.
struct FixedStudy : Study {
  explicit FixedStudy(int flipped = 0, double last_x = -1) {
    std::string table = "x,y\n";
    std::string labels = "scenario,row,split,s,e\n";
    for (int row = 0; row < 240; ++row) {
      const double x = (row % 2 == 0 ? 1 : -1) * (1 + row % 7 / 10.0);
      table += fmt::format("{},{}\n", row == 239 ? last_x : x,
                           int{(x > 0) != (row % 2 == 1 && row < flipped)});
      labels += row < 200 ? fmt::format("half,{},train,{},\n", row, int{row % 4 == 0})
                          : fmt::format("half,{},test,,{}\n", row, x > 0 ? 0.3 : 0.9);
    }
    write("line.csv", table);
    write("line-labels.csv", labels);
    write("study.yaml", R"(experiment:
  data: {file: line.csv, truth: y}
  labels: {file: "{data}-labels.csv"}
  methods: [oracle, naive, {method: lc, propensity: {posterior: logistic}}]
)");
  }
};

}  // namespace

TEST_CASE_METHOD(Study, "an experiment writes every cell, and its tables agree with them") {
  CHECK_THAT(succeed(*this, command({})), Contains("Accuracy under constant c=0.4 labels") &&
                                              Contains("average rank") && Contains("Cells: 36"));
  CHECK(read("out/results.csv").starts_with("data,labels,method,repeat,metric,value\n"));
  CHECK(column("data") == Names{"patients", "made"});
  CHECK(column("labels") == Names{"scaled", "constant c=0.4", "constant c=0.8"});
  CHECK(column("repeat") == Names{"1", "2"});
  CHECK(column("metric") == Names{"accuracy", "approximation_error", "auc", "prior_error",
                                  "propensity_mae", "seconds"});
  CHECK(value("made,scaled,oracle,1,approximation_error") == 0);
  CHECK(value("made,constant c=0.4,naive,1,prior_error") >
        value("made,constant c=0.8,naive,1,prior_error"));
  const double first = value("patients,scaled,pg,1,auc");
  const double second = value("patients,scaled,pg,2,auc");
  CHECK(first != second);
  const std::string entry =
      fmt::format("{:.3f} ± {:.3f}", (first + second) / 2, std::abs(first - second) / 2);
  CHECK_THAT(read("out/results.md"), Contains(entry));
  CHECK_THAT(read("out/results.html"),
             Contains(entry) && Contains("&quot;axis&quot;:&quot;c&quot;"));
  CHECK_THAT(read("out/results.tex"), Contains(fmt::format("{:.3f} $\\pm$", (first + second) / 2)));

  CHECK(run({}, "--no-report").at("reused") == 36);
  CHECK(!std::filesystem::exists(*this / "out/results.html"));
}

TEST_CASE_METHOD(Study, "a cell does not depend on the order or the presence of other entries") {
  run();
  const std::string before = results("^made,constant c=0.8,pg,");
  succeed(*this, "rm -r out");
  run({"data={name: made, sampler: {use: artif, rows: 200, columns: 3}}",
       "labels={use: constant, c: [0.8, 0.1]}",
       "methods=[{method: pg, propensity: {posterior: logistic}}, tice, "
       "{name: twin, method: pg, propensity: {posterior: logistic}}]"});
  CHECK(results("^made,constant c=0.8,pg,") == before);
  CHECK(value("made,constant c=0.8,twin,2,auc") == value("made,constant c=0.8,pg,2,auc"));
}

TEST_CASE_METHOD(Study, "a list is a sweep, unless the setting takes a list") {
  run({"repeats=1", "labels=scaled",
       "data={file: patients.csv, truth: y, ignore: [[id, diagnosed], [id, diagnosed, age]]}",
       "methods=[{method: [lc, pg], propensity: {posterior: {use: logistic, l2: [1, 10]}}}, "
       "{name: two, learner: {use: naive, model: [logistic, forest]}}]"});
  CHECK(column("method") == Names{"lc l2=1", "lc l2=10", "pg l2=1", "pg l2=10",
                                  "two model=logistic", "two model=forest"});
  CHECK(column("data") == Names{"patients", "patients ignore.2=age"});
}

TEST_CASE_METHOD(Study, "finished cells are reused until something that they depend on changes") {
  CHECK(run().at("reused") == 0);
  CHECK(run({"repeats=3", "methods.1=tice"}).at("reused") == 24);
  CHECK(run({"methods.2.name=renamed"}).at("reused") == 36);
  CHECK(run({"methods.2.learner.floor=0.2"}).at("reused") == 24);
  CHECK(run({"labels.0.k=0.5"}).at("reused") == 24);
  CHECK(run({"data.1.sampler.link=cauchy"}).at("reused") == 18);
  CHECK(run({"data.0.ignore=[diagnosed, age]"}).at("reused") == 18);
  for (const char* change : {"test_fraction=0.4", "max_rows=150", "reference=none"}) {
    CHECK(run({change}).at("reused") == 0);
  }
  CHECK(run({}, "--seed 1").at("reused") == 0);

  write("patients.csv", patients_csv(300, 2));
  CHECK(run().at("reused") == 18);
  // A byte at the end makes another build of the same plugin.
  succeed(*this, fmt::format("mkdir rebuilt; cp '{}' rebuilt; echo >>rebuilt/pg.so",
                             (build_dir() / "lib/propense/plugins/pg.so").string()));
  CHECK(run({}, "--plugin-dir rebuilt").at("reused") == 24);
}

TEST_CASE_METHOD(Study, "a damaged or foreign cell is computed again") {
  run();
  const std::string before = results();
  succeed(*this, R"(set -- out/cells/*; truncate -s 50 $1; cp $5 $2
                    sed -i 's/"format":1/"format":2/' $3; sed -i 's/"accuracy":/"accuracy":-/' $4)");
  CHECK(run().at("reused") == 32);
  CHECK(results() == before);
}

TEST_CASE_METHOD(Study, "one thread, two threads and a killed run give the same results") {
  const std::string signal = GENERATE("KILL", "TERM");
  const std::initializer_list<std::string> changes{
      "repeats=12", "methods.1={learner: {use: naive, model: forest}}",
      "data.0.sampler=borderline_smote"};
  run(changes, "--threads 1");
  const std::string expected = results();
  const Outcome killed = shell(*this, fmt::format(R"(rm -r out; {} --threads 2 &
      until compgen -G 'out/cells/*.json' || ! kill -0 $!; do sleep 0.005; done; kill -{} $!; wait $!)",
                                                  command(changes), signal));
  REQUIRE(killed.status == (signal == "KILL" ? 137 : 130));
  CHECK(!std::filesystem::exists(*this / "out/results.csv"));
  const json resumed = run(changes, "--threads 2");
  CHECK((resumed.at("reused") > 0 && resumed.at("reused") < resumed.at("cells")));
  CHECK(results() == expected);
}

TEST_CASE_METHOD(Study, "MPI ranks give the same results and cells as threads") {
  if (lacks_mpi()) return;
  const std::string failing = "labels.1.c=[1e-9, 0.5]";
  run({failing});
  const std::string expected = results();
  for (const int ranks : {1, 3}) {
    const auto line =
        fmt::format("rm -r out; {} -n {} propense-mpi study.yaml --out out --set 'experiment.{}'",
                    mpirun, ranks, failing);
    CHECK_THAT(succeed(*this, line), Contains("Cells: 36, of which 0 reused and 12 failed"));
    CHECK(results() == expected);
  }
  CHECK(run({failing}).at("reused") == 24);
}

TEST_CASE_METHOD(Study, "MPI ranks report bad input once, and refuse to mix settings") {
  if (lacks_mpi()) return;
  const Outcome misspelt =
      shell(*this, mpirun + "-n 3 propense-mpi study.yaml --set experiment.repeat=1");
  CHECK(misspelt.status == 2);
  CHECK_THAT(misspelt.err, Contains("did you mean 'repeats'"));
  CHECK(misspelt.err.find("did you mean") == misspelt.err.rfind("did you mean"));

  const Outcome mixed =
      shell(*this, mpirun + "-n 2 sh -c 'exec propense-mpi study.yaml --seed $PMIX_RANK'");
  CHECK(mixed.status == 2);
  CHECK_THAT(mixed.err, Contains("every process needs the same"));
  CHECK(!std::filesystem::exists(*this / "propense-out/results.csv"));
}

TEST_CASE_METHOD(Study, "propense-mpi refuses to be one of several lone copies") {
  if (lacks_mpi()) return;
  const Outcome outcome =
      shell(*this, "ASAN_OPTIONS=detect_leaks=0 SLURM_STEP_NUM_TASKS=4 propense-mpi study.yaml");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("srun started 4 copies") && Contains("--mpi=pmix"));
}

TEST_CASE_METHOD(Study, "propense-mpi takes no abbreviated flag") {
  if (lacks_mpi()) return;
  const Outcome outcome = shell(*this, mpirun + "-n 1 propense-mpi study.yaml --qui");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("unexpected argument '--qui'"));
}

TEST_CASE_METHOD(Study, "a run without a page removes the earlier one, but no other") {
  const std::string quick = command({"methods=[naive]"});
  succeed(*this, quick);
  REQUIRE(std::filesystem::exists(*this / "out/results.html"));
  succeed(*this, quick + " --no-report");
  CHECK_FALSE(std::filesystem::exists(*this / "out/results.html"));
  write("out/results.html", "mine");
  succeed(*this, quick + " --no-report");
  CHECK(read("out/results.html") == "mine");
}

TEST_CASE_METHOD(Study, "a failed cell is recorded and shown, and stops no other") {
  const json summary = run({"labels.1.c=[1e-9, 0.5]"});
  CHECK(summary.at("failures").size() == 12);
  CHECK_THAT(summary.at("failures")[0].at("reason"), Contains("labeled none"));
  CHECK(value("made,constant c=1e-9,pg,2,failed") == 1);
  CHECK(value("made,constant c=0.5,pg,2,accuracy") > 0.5);
  for (const char* file : {"out/results.md", "out/results.tex", "out/results.html"}) {
    CHECK_THAT(read(file), Contains("12 runs") && Contains("labeled none"));
  }
  const Outcome all = shell(*this, command({"test_fraction=0.001"}));
  CHECK(all.status == 1);
  CHECK_THAT(all.err,
             Contains("leaves none of the 300 rows for testing") && Contains("every cell failed"));
}

TEST_CASE_METHOD(Study, "cells' notices are gathered by kind, and are the same from stored cells") {
  write(
      "study.yaml",
      "experiment: {methods: {method: sar_em, propensity: {max_iterations: [1, 2]}}, repeats: 2,\n"
      "  reference: none, data: {file: patients.csv, truth: y, label: diagnosed, id: id}}");
  const json first = run();
  REQUIRE(first.at("notices").size() == 1);
  CHECK(first["notices"][0].at("text") == first.at("warnings").at(0));
  CHECK_THAT(first["warnings"][0],
             Contains("in 4 runs, first that of sar_em max_iterations=1 on patients") &&
                 Contains("did not converge"));
  const json again = run();
  CHECK(again.at("reused") == 4);
  CHECK(again.at("notices") == first["notices"]);
}

TEST_CASE_METHOD(Study, "a table's own labels serve when no generator is named") {
  write("study.yaml",
        "experiment: {methods: [tice], repeats: 1,\n"
        "  data: {name: =sum(), file: patients.csv, truth: y, label: diagnosed, id: id}}");
  run();
  CHECK(column("data") == Names{"'=sum()"});
  CHECK(column("labels") == Names{"observed"});
  CHECK(!column("metric").contains("propensity_mae"));
}

TEST_CASE("the error over all rows takes a file's propensity at the negatives too") {
  const FixedStudy study;
  study.run({"metrics=propensity_mae_all_rows"});
  // h is about 0.5 at the positives and 0 at the negatives, where e is given as 0.3 and 0.9.
  CHECK(study.value("line,half,lc,1,propensity_mae_all_rows") == Approx(0.55).margin(0.03));
}

TEST_CASE("only the oracle sees the truth, and the encoder sees no test row") {
  const FixedStudy plain;
  CHECK(plain.run().at("cells") == 3);
  CHECK(plain.value("line,half,oracle,1,accuracy") == 1);
  // h is about 0.5 at the positives, where e is given as 0.3; the negatives must not count.
  CHECK(plain.value("line,half,lc,1,propensity_mae") == Approx(0.2).margin(0.02));

  const FixedStudy other_truth(150);
  other_truth.run();
  const std::string blind = "(naive|lc),1,(prior_error|propensity_mae)";
  CHECK(other_truth.results(blind) == plain.results(blind));
  CHECK(other_truth.value("line,half,oracle,1,accuracy") < 1);

  const FixedStudy outlier(0, -1000);
  outlier.run();
  CHECK(outlier.results("propensity_mae") == plain.results("propensity_mae"));
}

TEST_CASE_METHOD(FixedStudy, "a file of labels is checked against its table") {
  const auto [edit, problem] = GENERATE(table<std::string, std::string>(
      {{"s/^half,1,train,0/half,1,train,1/", "record 2: column 's': expected 0 for a row whose"},
       {"s/^half,5,/half,240,/", "from 0 to 239, not '240'"},
       {"s/^half,200,/half,0,/", "a row that the scenario does not have yet"},
       {"s/^half,201,.*/half,201,test,,/", "column 'e': expected a probability"},
       {"/test/d", "expected both train and test rows"},
       {"s/split/part/", "has no column 'split'"}}));
  const Outcome outcome = shell(*this, "sed -i '" + edit + "' line-labels.csv; " + command({}));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains("line-labels.csv") && Contains(problem));
}

TEST_CASE_METHOD(FixedStudy, "the name of a file of labels may have the data set's twice") {
  succeed(*this, "mkdir line && mv line-labels.csv line/line.csv");
  CHECK(run({R"(labels.file="{data}/{data}.csv")"}).at("cells") == 3);
}

TEST_CASE_METHOD(Study, "a bad experiment is refused before anything is written") {
  const auto [change, problem] = GENERATE(table<std::string, std::string>(
      {{"repeat=3", "did you mean 'repeats'"},
       {"repeats=0", "experiment.repeats: expected a whole number from 1"},
       {"test_fraction=1", "expected a share above 0 and below 1"},
       {"methods=[]", "expected at least one entry"},
       {"methods=[naive, naiv]", "did you mean 'naive'"},
       {"methods=[naive, naive]", "'naive' is listed twice"},
       {"methods.2.label=y", "expected truth"},
       {"labels.1.c=[0.5, 2]", "labels.c: expected a number"},
       {"data.0.truth=z", "'z'"},
       {"data.0.label=diagnosed", "either a 'label' column here or 'labels'"},
       {"data.0.class_features=[agee]", "did you mean 'age'"},
       {"data.1=patients.csv", "expected 'truth'"},
       {"data.0.file=[patients.csv, absent.csv]", "absent.csv: no such file"}}));
  const Outcome outcome = shell(*this, command({change}));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(problem));
  CHECK(!std::filesystem::exists(*this / "out"));
}

TEST_CASE_METHOD(Study, "results never overwrite an input, and fit has no oracle") {
  succeed(*this, "mkdir out; cp patients.csv out/results.csv");
  CHECK_THAT(shell(*this, command({"data.0.file=out/results.csv"})).err,
             Contains("overwrite an input"));
  CHECK(read("out/results.csv") == read("patients.csv"));
  CHECK_THAT(shell(*this, command({}) + " --method pg").err, Contains("belongs to a pipeline"));
  CHECK(shell(*this, "propense fit patients.csv --label diagnosed --truth y --method oracle")
            .status == 2);
}

TEST_CASE("the papers' experiments run") {
  const auto adult = data_set("adult.csv");
  if (!adult) return;
  const Scratch folder;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "configs/papers")) {
    if (file.path().extension() != ".yaml") continue;
    CAPTURE(file.path());
    const json summary = json::parse(succeed(
        folder,
        fmt::format(
            "propense run '{}' --json --set experiment.repeats=1 --set experiment.max_rows=40",
            file.path().string())));
    // So few rows leave some cells without a label, but each method must work somewhere.
    const json& accuracy = summary.at("tables")[0];
    for (std::size_t k = 0; k < accuracy.at("methods").size(); ++k) {
      CHECK(std::ranges::any_of(accuracy.at("rows"), [&](const json& row) {
        return row.at("entries")[k].at("mean").is_number();
      }));
    }
  }
}
