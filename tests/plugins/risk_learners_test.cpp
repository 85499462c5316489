// upu, pusb, and nnpu over mlp.
#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

double overlapping(std::span<const double> x) { return sigmoid(3 * x[0] - 1.5 * x[1]); }
double disc(std::span<const double> x) { return sigmoid(4 - 3 * (x[0] * x[0] + x[1] * x[1])); }
double three_in_ten(std::span<const double> /*x*/) { return 0.3; }

// The prevalence is given, so the estimator has nothing to fit.
fitting::Method given_prevalence(const std::string& learner, const Simulation& data) {
  auto pipeline = method("{propensity: bbe, learner: " + learner + "}");
  pipeline.fit(data.x.view(), {.labels = data.s, .prevalence = mean(data.y)});
  return pipeline;
}

Column classes(const fitting::Method& pipeline, const Simulation& data) {
  return pipeline.predict(data.x.view()).p_positive;
}

double negative_risk(const Column& y, const Simulation& data) {
  const double c = mean(data.s) / mean(data.y);
  Column losses;
  for (std::size_t i = 0; i < y.size(); ++i) {
    losses.push_back(-(1 - data.s[i] / c) * std::log(std::max(1 - y[i], 1e-15)));
  }
  return mean(losses);
}

}  // namespace

TEST_CASE("upu recovers the class posterior, with the prevalence known or estimated") {
  const auto data = simulate(40'000, 3, overlapping, three_in_ten);
  CHECK(mean_difference(classes(given_prevalence("upu", data), data), data.true_y) < 0.015);
  auto preset = method("method: upu");
  preset.fit(data.x.view(), {.labels = data.s});
  CHECK(mean_difference(classes(preset, data), data.true_y) < 0.04);
}

TEST_CASE("nnpu over mlp recovers a curved class posterior") {
  const auto data = simulate(8000, 3, disc, three_in_ten);
  const auto test = simulate(3000, 3, disc, three_in_ten, 9);
  auto preset = method("method: nnpu_mlp");
  preset.fit(data.x.view(), {.labels = data.s});
  CHECK(preset.warnings().empty());
  const Column y = classes(preset, test);
  CHECK(mean_difference(y, test.true_y) < 0.08);
  CHECK(accuracy(y, test.y) > accuracy(test.true_y, test.y) - 0.02);
}

TEST_CASE("a network overfits the unbiased risk, and not the non-negative one") {
  const auto data = simulate(500, 20, overlapping, three_in_ten);
  const auto test = simulate(3000, 20, overlapping, three_in_ten, 9);
  const std::string network = "{use: mlp, early_stopping: false, max_iterations: 1000";
  const auto unbiased =
      given_prevalence("{use: upu, model: " + network + ", non_negative: false}}", data);
  const auto corrected = given_prevalence("{use: nnpu, model: " + network + "}}", data);
  CHECK(negative_risk(classes(unbiased, data), data) < -1);
  CHECK(negative_risk(classes(corrected, data), data) > -0.1);
  CHECK(accuracy(classes(corrected, test), test.y) > accuracy(classes(unbiased, test), test.y));
}

TEST_CASE("upu says so when its model corrects the risk") {
  const auto data = simulate(300, 10, overlapping, three_in_ten);
  const auto warnings = given_prevalence("{use: upu, model: mlp}", data).warnings();
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0].text(), Contains("non_negative: false"));
}

TEST_CASE("pusb recovers the best decisions when labeling keeps the order of the class") {
  const auto* learner = GENERATE("pusb", "{use: pusb, ratio: direct}");
  CAPTURE(learner);
  const auto data = simulate(20'000, 3, overlapping,
                             [](auto x) { return 0.8 * sigmoid(1.5 * x[0] - 0.75 * x[1] - 2); });
  Column best;
  for (const double y : data.true_y) best.push_back(y > 0.5 ? 1 : 0);
  const Column y = classes(given_prevalence(learner, data), data);
  CHECK(accuracy(y, best) > 0.98);
  CHECK(accuracy(y, Column(y.size(), 1)) == Approx(mean(data.y)).margin(1e-3));
}

TEST_CASE("pusb names the setting that a model without targets above 1 needs") {
  const auto data = simulate(300, 3, overlapping, three_in_ten);
  CHECK_THROWS_WITH(given_prevalence("{use: pusb, model: density_ratio}", data),
                    Contains("set ratio: direct"));
  const auto ulsif = given_prevalence("{use: pusb, model: density_ratio, ratio: direct}", data);
  CHECK(accuracy(classes(ulsif, data), data.y) > 0.75);
}

TEST_CASE("mlp does not depend on the order of the rows or of the columns") {
  const auto data = simulate(400, 3, disc, three_in_ten);
  auto reversed = data;
  std::ranges::reverse(reversed.x.values);
  std::ranges::reverse(reversed.y);
  Column found = scores(*fitted("mlp", reversed.x, reversed.y), reversed.x);
  std::ranges::reverse(found);
  CHECK(max_difference(found, scores(*fitted("mlp", data.x, data.y), data.x)) < 1e-6);
}
