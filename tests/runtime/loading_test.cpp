// Finding plugins, checking settings against them, and calling them.

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "runtime/cross_fit.hpp"
#include "runtime/files.hpp"
#include "runtime/yaml.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

std::filesystem::path faulty(const std::string& name) {
  return build_dir() / "tests/runtime" / name;
}

fitting::Prediction run_misbehaving(const std::string& yaml, const runtime::Matrix& x) {
  static runtime::Engine engine(2, {faulty("misbehaving")});
  fitting::Method pipeline(
      engine, fitting::resolve_method(engine.registry(), runtime::parse_yaml(yaml, "t")), 0);
  pipeline.fit(x.view(), {.labels = reference().s});
  return pipeline.predict(x.view());
}

fitting::Prediction run_with_fault(const std::string& fault) {
  return run_misbehaving(
      "propensity: {use: pg, posterior: {use: misbehaving, fault: " + fault + "}}", reference().x);
}

}  // namespace

TEST_CASE("a library that cannot serve is named, and the others still work") {
  using Case = std::pair<const char*, const char*>;
  const auto [name, cause] = GENERATE(
      Case{"no_entry", "does not export propense_entry"}, Case{"newer_abi", "plugin ABI 99"},
      Case{"throwing_entry", "a bug"}, Case{"unresolved", "undefined symbol"});
  const runtime::Registry registry({faulty(name)});
  REQUIRE(registry.problems().size() == 1);
  CHECK_THAT(registry.problems()[0], Contains(std::string(name) + ".so") && Contains(cause));
  CHECK(registry.find("misbehaving") == nullptr);
  CHECK(registry.find("logistic") != nullptr);
}

TEST_CASE("a component refuses an output that it does not know") {
  const auto& data = reference();
  CHECK_THROWS_WITH(fitted("logistic", data.x, data.s)->predict("variance", data.x.view()),
                    Contains("has no output 'variance'"));
  CHECK_THROWS_WITH(fitted("joint", data.x, data.s)->predict("variance", data.x.view()),
                    Contains("has no output 'variance'"));
}

TEST_CASE("a library that would kill the program as it loads is passed over") {
  const auto outcome = shell(Scratch(), "propense plugins list --plugin-dir '" +
                                            faulty("throwing_constructor").string() + "'");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("throwing_constructor.so: it crashes, throws or hangs"));
  CHECK_THAT(outcome.out, Contains("logistic"));
}

TEST_CASE("a truncated or foreign file is refused before it is loaded") {
  const std::string whole = runtime::read_file(faulty("misbehaving") / "misbehaving.so");
  const Scratch folder;
  folder.write("a.so", whole.substr(0, 5000));
  folder.write("b.so", whole.substr(0, 30));
  folder.write("c.so", "plain text");
  folder.write("d.so", "");
  const auto problems = runtime::Registry({folder.path()}).problems();
  REQUIRE(problems.size() == 4);
  CHECK_THAT(problems[0], Contains("a.so: the file is cut short"));
  CHECK_THAT(problems[1], Contains("b.so: the file is cut short"));
  CHECK_THAT(problems[2], Contains("c.so: not a shared library"));
  CHECK_THAT(problems[3], Contains("d.so: not a shared library"));
}

TEST_CASE("members beyond a descriptor's size count as absent") {
  const runtime::Registry registry({faulty("misbehaving")});
  CHECK(registry.find("misbehaving")->functions.generate == nullptr);
}

TEST_CASE("a plugin's failure names its place, once") {
  CHECK(run_with_fault("none").propensity[0] == 0.25);
  CHECK_THROWS_MATCHES(run_with_fault("refuses"), InputError,
                       Catch::Message("propensity.posterior (misbehaving): too few rows"));
  CHECK_THROWS_WITH(run_with_fault("throws"), "propensity.posterior (misbehaving): a bug");
  CHECK_THROWS_WITH(run_with_fault("above_one"), Contains("(misbehaving): gave 1.5"));
  CHECK_THROWS_WITH(run_with_fault("silent"), Contains("(misbehaving): gave nan"));
}

TEST_CASE(
    "capabilities are checked before fitting, and sparse input is made dense for those without") {
  CHECK_THROWS_WITH(run_misbehaving("{method: pg, learner: {model: misbehaving}}", reference().x),
                    Contains("learner.model: 'misbehaving' lacks the capability soft_targets") &&
                        Contains("logistic"));
  CHECK(run_misbehaving("learner: {use: naive, model: misbehaving}", sparse_copy(reference().x))
            .p_positive[0] == 0.25);
}

TEST_CASE("settings are checked against what components declare") {
  using Case = std::pair<const char*, const char*>;
  const auto [yaml, message] = GENERATE(
      Case{"propensity: {use: pg, posterior: logstic}", "'logstic'; did you mean 'logistic'?"},
      Case{"propensity:\n  use: pg\n  quantle: 1", "test.yaml:3: propensity (pg): unknown key"},
      Case{"propensity: {use: pg, quantile: 2}",
           "expected a number above 0 and at most 1, not '2'"},
      Case{"propensity: {use: pg, posterior: {inducing: 2.5}}",
           "a whole number at least 1, or auto or all"},
      Case{"propensity: {use: pg, posterior: {per_feature: 2}}", "expected true or false"},
      Case{"propensity: logistic",
           "'logistic' is a label posterior; expected a propensity estimator"},
      Case{"propensity: lc", "add a 'learner' stage"},
      Case{"learner: weighted_risk", "needs a 'propensity' stage"},
      Case{"propensity: /tmp/evil.so", "no installed plugin provides"},
      Case{"method: naiv", "did you mean 'naive'?"});
  CHECK_THROWS_MATCHES(method(yaml), InputError,
                       Catch::Predicate<InputError>([&, text = message](const InputError& error) {
                         return Contains(text).match(error.what());
                       }));
}

TEST_CASE("stages are laid over a preset") {
  const auto flow = [](const char* yaml) { return to_flow_yaml(method(yaml).spec().to_config()); };
  CHECK_THAT(flow("{method: pg, propensity: {posterior: {variance: 2}}}"),
             Contains("use: gp, variance: 2,") && Contains("weighted_risk"));
  CHECK_THAT(flow("{method: pg, learner: none}"), !Contains("learner"));
  CHECK_THAT(flow("{method: pg, propensity: LC}"),
             Contains("name: lc") && Contains("weighted_risk"));
  const std::string resolved = flow("method: lc");
  CHECK(flow(resolved.c_str()) == resolved);
}

TEST_CASE("a known prevalence is refused where it cannot be used") {
  CHECK_THROWS_WITH(method("method: naive")
                        .fit(reference().x.view(), {.labels = reference().s, .prevalence = 0.5}),
                    Contains("cannot use a known prevalence"));
}

TEST_CASE("cross-fitting stratifies its folds, or refuses with the counts") {
  auto data = simulate(
      400, 3, [](auto) { return 0; }, [](auto) { return 0; });
  const auto view = data.x.view();
  const auto input = runtime::fit_input(view, data.s);
  Column out(400);
  data.s[7] = 1;
  CHECK_THROWS_WITH(component("logistic")->out_of_sample(input, out.data()), Contains("1 of 400"));

  for (const int row : {8, 9, 10, 11}) data.s[row] = 1;
  const auto folds = runtime::stratified_folds(input, 5, 3);
  CHECK(std::set(folds.begin() + 7, folds.begin() + 12).size() == 5);
  CHECK(std::ranges::count(folds, 0) == 80);
}

TEST_CASE("rows of indicators get the same folds in any order") {
  constexpr int rows = 200;
  Random random(5);
  auto x = runtime::Matrix::dense(rows, 8);
  std::ranges::fill(x.values, 0);
  Column s(rows);
  for (int i = 0; i < rows; ++i) {
    x.values[8 * i + random.below(3)] = x.values[8 * i + 3 + random.below(5)] = 1;
    s[i] = random.bernoulli(0.3) ? 1 : 0;
  }
  // Equal rows may trade places, so compare what each fold holds.
  const auto contents = [&](const std::vector<std::int64_t>& order) {
    const auto moved = runtime::select_rows(x.view(), order);
    const auto view = moved.view();
    const auto labels = runtime::select_rows(s, order);
    const auto folds = runtime::stratified_folds(runtime::fit_input(view, labels), 5, 3);
    std::multiset<std::tuple<int, double, Column>> all;
    for (int i = 0; i < rows; ++i) {
      all.emplace(folds[i], labels[i], Column(&moved.values[8 * i], &moved.values[8 * i] + 8));
    }
    return all;
  };
  auto order = runtime::all_rows(rows);
  const auto expected = contents(order);
  random.shuffle(order);
  CHECK((contents(order) == expected));
}

TEST_CASE("cross-fitted scores do not know their own labels") {
  const auto noise = simulate(
      200, 150, [](auto) { return 0.5; }, [](auto) { return 1; });
  const auto view = noise.x.view();
  const auto model = fitted("logistic", noise.x, noise.s);
  Column out(200);
  model->out_of_sample(runtime::fit_input(view, noise.s), out.data());
  CHECK(accuracy(scores(*model, noise.x), noise.s) > 0.95);
  CHECK(accuracy(out, noise.s) < 0.6);
}
