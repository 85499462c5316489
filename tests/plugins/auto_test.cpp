#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

double linear_class(std::span<const double> x) { return sigmoid(4 * x[0] - 2 * x[1] - 1); }
double ring_class(std::span<const double> x) { return sigmoid(6 * (std::hypot(x[0], x[1]) - 1.3)); }
double quadrant_class(std::span<const double> x) { return x[0] * x[1] > 0 ? 1 : 0; }
double constant(std::span<const double> /*x*/) { return 0.4; }

struct Fit {
  fitting::Method model;
  fitting::Prediction scores;

  double result(const char* name) const {
    return std::get<double>(model.save().children.at(0).results.at(name));
  }
};

Fit fit(const std::string& yaml, const Simulation& data, fitting::Evidence evidence = {},
        int threads = 2) {
  Fit done{method(yaml, 0, threads), {}};
  evidence.labels = data.s;
  done.model.fit(data.x.view(), evidence);
  done.scores = done.model.predict(data.x.view());
  return done;
}

// For tests of the second stage, which need no costly first.
std::string on_logistic(const std::string& name) {
  return "propensity: {use: " + name + ", posteriors: [logistic]}";
}

}  // namespace

TEST_CASE("plateau and auto recover a constant propensity where no line divides the classes") {
  const std::string name = GENERATE("plateau", "auto");
  CAPTURE(name);
  const auto data = simulate(5000, 4, quadrant_class, constant);
  const auto [model, scores] = fit("method: " + name, data);
  CHECK(mean_difference(scores.propensity, data.true_e, data.y) < 0.04);
  CHECK(mean_difference(scores.p_positive, data.true_y) < 0.06);
  CHECK(std::abs(mean(scores.p_positive) - mean(data.y)) < 0.03);
  CHECK(model.warnings().empty());
}

TEST_CASE("the error of plateau and auto falls as rows are added") {
  const std::string name = GENERATE("plateau", "auto");
  const auto error = [&](std::int64_t rows) {
    double sum = 0;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
      const auto data = simulate(rows, 3, linear_class, constant, seed);
      sum += mean_difference(fit(on_logistic(name), data).scores.propensity, data.true_e, data.y);
    }
    return sum / 4;
  };
  const double from_many = error(30'000);
  CHECK(from_many < 0.015);
  CHECK(from_many < error(500) / 2);
}

TEST_CASE("the standard error of the prevalence gives a 95% interval") {
  const std::string name = GENERATE("plateau", "auto");
  const double truth = mean(simulate(400'000, 3, linear_class, constant, 1000).true_y);
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    const Fit done = fit(on_logistic(name), simulate(1500, 3, linear_class, constant, seed));
    const double error = std::abs(mean(done.scores.p_positive) - truth);
    covered += error < 1.96 * done.result("prevalence_standard_error") ? 1 : 0;
  }
  CAPTURE(name);
  CHECK(covered >= 180);
  CHECK(covered <= 197);
}

TEST_CASE("auto lets the propensity vary when the labels ask for it, and only then") {
  const auto biased = simulate(6000, 3, linear_class, [](auto x) { return sigmoid(0.6 * x[2]); });
  const Fit varying = fit(on_logistic("auto"), biased);
  const Fit level = fit(on_logistic("plateau"), biased);
  CHECK(varying.result("constant_propensity_probability") < 0.05);
  CHECK(mean_difference(varying.scores.propensity, biased.true_e, biased.y) <
        mean_difference(level.scores.propensity, biased.true_e, biased.y));

  const auto fair = simulate(6000, 3, linear_class, constant);
  CHECK(fit(on_logistic("auto"), fair).result("constant_propensity_probability") > 0.5);
}

TEST_CASE("auto recovers a strong bias from column roles") {
  const auto data = simulate(5000, 3, quadrant_class, [](auto x) { return sigmoid(2 * x[2]); });
  const bool names_class_columns = GENERATE(true, false);
  fitting::Evidence roles{.propensity_columns = {2}};
  if (names_class_columns) roles.class_columns = {0, 1};
  const auto scores = fit("method: auto", data, roles).scores;
  CAPTURE(names_class_columns);
  CHECK(mean_difference(scores.propensity, data.true_e, data.y) < 0.05);
  CHECK(std::abs(mean(scores.p_positive) - mean(data.y)) < 0.04);
}

TEST_CASE("a column moves only the score that its role names") {
  auto data = simulate(1000, 3, linear_class, [](auto x) { return sigmoid(x[2]); });
  const auto [model, before] =
      fit(on_logistic("auto"), data, {.class_columns = {0, 1}, .propensity_columns = {2}});
  data.x.values[2] += 1;  // the first row's propensity column
  data.x.values[3] += 1;  // a class column of the second row
  const auto after = model.predict(data.x.view());
  CHECK(after.p_positive[0] == before.p_positive[0]);
  CHECK(after.propensity[0] > before.propensity[0]);
  CHECK(after.p_positive[1] > before.p_positive[1]);
  CHECK(after.propensity[1] == Approx(before.propensity[1]).epsilon(1e-12));
}

TEST_CASE("plateau and auto hold to a known prevalence or label frequency") {
  const std::string name = GENERATE("plateau", "auto");
  // No row is surely positive, so the labels alone could not tell.
  const auto data = simulate(
      4000, 3, [](auto x) { return sigmoid(0.7 * x[0] - 1); }, [](auto) { return 0.15; });
  const Fit known = fit(on_logistic(name), data, {.prevalence = mean(data.y)});
  CHECK(mean(known.scores.p_positive) == Approx(mean(data.y)).margin(1e-9));
  CHECK(mean_difference(known.scores.propensity, data.true_e, data.y) < 0.03);
  CHECK(known.result("prevalence_standard_error") == 0);

  const auto scores = fit(on_logistic(name), data, {.label_frequency = 0.2}).scores;
  CHECK(mean(scores.p_positive) == Approx(mean(data.s) / 0.2).margin(1e-9));
}

TEST_CASE("auto neither memorises labels nor trusts them when many columns are all noise") {
  const auto data = simulate(
      300, 600, [](auto) { return 0.5; }, constant);
  Column unlabeled = data.s;
  for (double& value : unlabeled) value = 1 - value;
  const auto lead_of_labeled = [&](const Column& p) {
    return mean_difference(p, Column(300), data.s) - mean_difference(p, Column(300), unlabeled);
  };
  const auto [model, scores] = fit("method: auto", data);
  REQUIRE(lead_of_labeled(fit("method: naive", data).scores.p_positive) > 0.9);
  CHECK(lead_of_labeled(scores.p_positive) < 0.1);
  REQUIRE(model.warnings().size() == 1);
  CHECK_THAT(model.warnings()[0].text(), Catch::Contains("better than chance"));
}

TEST_CASE("a row's auto scores survive saving, and ignore threads, layout and other rows") {
  const auto data = simulate(2600, 3, ring_class, constant);
  // Fewer rows than the file has, so that some are scored by the fitted posteriors.
  const std::string yaml = "propensity: {use: auto, rows: 1000}";
  const auto [model, scores] = fit(yaml, data);
  CHECK(mean_difference(scores.p_positive, data.true_y) < 0.1);
  CHECK(fit(yaml, data, {}, 1).scores.p_hidden == scores.p_hidden);
  CHECK(reloaded(model).predict(data.x.view()).p_hidden == scores.p_hidden);
  CHECK(max_difference(model.predict(sparse_copy(data.x).view()).p_hidden, scores.p_hidden) < 1e-9);
  for (std::int64_t row = 0; row < 10; ++row) {
    const auto alone = runtime::select_rows(data.x.view(), std::vector{row});
    CHECK(model.predict(alone.view()).p_hidden[0] == Approx(scores.p_hidden[row]).margin(1e-12));
  }
}

TEST_CASE("auto gives a sensible answer from very little") {
  auto data = simulate(400, 3, linear_class, constant);
  SECTION("five labeled rows") {
    int kept = 0;
    for (double& label : data.s) label = label > 0 && ++kept <= 5 ? 1 : 0;
  }
  SECTION("no column that varies") { std::ranges::fill(data.x.values, 0); }
  const auto scores = fit("method: auto", data).scores;
  CHECK(mean(scores.p_positive) > mean(data.s));
  CHECK(mean(scores.p_positive) < 0.9);
}

TEST_CASE("auto finds the plateau of a large table, whatever its seed") {
  const auto data = simulate(
      120'000, 3, [](auto x) { return sigmoid(5 * x[0] + 2 * x[1] - 6); },
      [](auto x) { return sigmoid(0.65 * x[2] - 1); });
  for (const std::uint64_t seed : {0, 1, 2}) {
    auto model = method("method: auto", seed);
    model.fit(data.x.view(),
              {.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {2}});
    CHECK(mean(model.predict(data.x.view()).p_positive) == Approx(mean(data.y)).margin(0.01));
  }
}
