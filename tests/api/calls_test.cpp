// What belongs to one call, and what is done only once in it.
#include <future>
#include <nlohmann/json.hpp>

#include "propense/model.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

const std::vector<std::filesystem::path> plugins{build_dir() / "tests/api"};

Simulation drawn(std::int64_t rows) {
  return simulate(
      rows, 3, [](auto row) { return sigmoid(3 * row[0]); }, [](auto) { return 0.6; });
}

struct Patients : Workplace {
  Patients() {
    write("t.csv", patients_csv(400));
    write("new.csv", patients_csv(5, 2));
  }

  const std::string with_plugin = " --plugin-dir '" + plugins[0].string() + "'";
  const std::string fit = "propense fit t.csv --label diagnosed --id id --ignore y" + with_plugin;
};

}  // namespace

TEST_CASE("cancelling one call leaves the session's other calls alone") {
  const Session session(2);
  const auto data = drawn(20'000);
  const Table table(data.x.view());
  const Labels labels(data.s);
  const Cancellation cancellation;
  auto endless = std::async(std::launch::async, [&] {
    const auto slow =
        Pipeline::from_yaml("learner: {use: naive, model: {use: forest, trees: 1e5}}");
    cancellation.watch([&] { fit(session, slow, table, labels); });
  });
  const auto quick = [&] {
    return fit(session, Pipeline::from_yaml("method: naive"), table, labels).model().prevalence();
  };
  const double before = quick();
  cancellation.cancel();
  CHECK(quick() == before);
  CHECK_THROWS_AS(endless.get(), Cancelled);
  CHECK_THROWS_AS(cancellation.watch(quick), Cancelled);
}

TEST_CASE("scores in memory carry the plugins' warnings, and only those of their own call") {
  const Session session(2, plugins);
  const auto data = drawn(100);
  const Model model = fit(session, Pipeline::from_yaml("learner: {use: naive, model: talkative}"),
                          Table(data.x.view()), Labels(data.s))
                          .model();
  CHECK_THAT(model.predict(Table(drawn(2).x.view())).warnings(), Contains("was given two rows"));
  CHECK(model.predict(Table(drawn(3).x.view())).warnings().empty());
}

TEST_CASE_METHOD(Patients,
                 "the default fits each posterior once, report included, and scores once") {
  const std::string stack = "posteriors: [talkative]}";
  write("job.yaml", "propensity: {use: auto, " + stack + "\nanalysis:\n" +
                        "  assumptions: [{name: constant, propensity: {use: plateau, " + stack +
                        "}]\n  bias_test: {constant: {propensity: {use: plateau, " + stack +
                        "}}\n");
  const Outcome fitted = shell(
      *this, "propense run job.yaml --set data.file=t.csv --label diagnosed --id id --ignore y" +
                 with_plugin);
  REQUIRE(fitted.status == 0);
  CHECK_THAT(fitted.err, Contains("[fit]"));
  CHECK(fitted.err.find("[fit]") == fitted.err.rfind("[fit]"));
  CHECK(shell(*this, "propense predict propense-out new.csv" + with_plugin).err == "[predict]");
}

TEST_CASE_METHOD(Patients, "the constant propensity in the default's report is that of plateau") {
  const auto own = run(fit + " --method plateau").at("prevalence");
  const auto reading = run(fit).at("prevalence").at("assumptions").at(1);
  CHECK(reading.at("name") == "constant propensity");
  CHECK(reading.at("estimate").get<double>() == Approx(own.at("estimate").get<double>()));
  CHECK(reading.at("interval")[1].get<double>() == Approx(own.at("interval")[1].get<double>()));
}

TEST_CASE_METHOD(Patients, "weighted_risk refuses up front only a child that it could not fit") {
  const std::string risk = fit + " --method bbe --no-report --set learner.model=";
  refuses(risk + "talkative", "'talkative' lacks the capability weights or targets_above_one");
  CHECK(run(risk + "unweighted").at("components").at("learner").at("form") == "risk");
}

TEST_CASE_METHOD(Patients, "resamples that cannot be fitted are counted in a warning") {
  succeed(*this, "awk -F, -v OFS=, 'NR > 1 && $5 == 1 && ++n > 6 {$5 = 0} 1' t.csv > few.csv");
  const auto summary =
      run("propense fit few.csv --label diagnosed --id id --ignore y --method bbe");
  CHECK_THAT(summary.at("warnings").dump(),
             Contains("of the 20 subsets behind the interval of 'bbe' could not be fitted"));
}

TEST_CASE_METHOD(Patients, "no output takes the place of a sheet that holds answers") {
  run(fit + " --method naive --no-report");
  const std::string sheet = "id,verified\np1,yes\np2,\n";
  write("sheet.csv", sheet);
  refuses("propense predict propense-out new.csv --out sheet.csv", "holds answers");
  refuses("propense simulate t.csv --truth y --labels constant --out sheet.csv", "holds answers");
  CHECK(read("sheet.csv") == sheet);
  refuses("propense predict propense-out new.csv --weight age", "unexpected argument '--weight'");
}

TEST_CASE("the library exports the C API and nothing else") {
  const std::string library = (build_dir() / "lib/libpropense.so.2").string();
  const std::string names = succeed(Scratch(), "nm -D --defined-only -j '" + library + "' | sort");
  const std::string header = (source_dir() / "hosts/library/include/propense/api.h").string();
  CHECK(names == succeed(Scratch(), "grep '^PROPENSE_EXPORT' '" + header +
                                        "' | grep -o 'propense_[a-z_]*(' | tr -d '(' | sort"));
}
