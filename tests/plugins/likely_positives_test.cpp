// jerm and vae_pu_occ, which look for the hidden positives near the labeled rows.
#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

// Two clouds with a gap between them. Labels favour the positives that are high in a third column.
Simulation two_clouds(std::int64_t rows, std::uint64_t seed = 1) {
  auto data = simulate(
      rows, 4, [](auto x) { return x[0] > 0 ? 1 : 0; }, [](auto x) { return sigmoid(x[2]); }, seed);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (const int j : {0, 1}) data.x.values[4 * i + j] += 2 * data.y[i] - 1;
  }
  return data;
}

}  // namespace

TEST_CASE("jerm recovers the classes and a biased propensity, better from more rows") {
  const auto test = two_clouds(3000, 9);
  const auto fit = [&](std::int64_t rows) {
    const auto data = two_clouds(rows);
    auto pipeline = method("method: jerm");
    pipeline.fit(data.x.view(), {.labels = data.s});
    CHECK(pipeline.warnings().empty());
    return pipeline.predict(test.x.view());
  };
  const auto found = fit(8000);
  CHECK(mean_difference(found.p_positive, test.y) < 0.02);
  const double error = mean_difference(found.propensity, test.true_e, test.y);
  CHECK(error < 0.02);
  CHECK(error < mean_difference(fit(300).propensity, test.true_e, test.y) / 2);
}

TEST_CASE("jerm's quantile keeps stray spies from lowering the threshold") {
  const auto data = simulate(
      3000, 3, [](auto x) { return sigmoid(3 * x[0] - 1.5 * x[1]); },
      [](auto x) { return sigmoid(x[2]); });
  const auto error = [&](const char* estimator) {
    return mean_difference(
        fitted(estimator, data.x, data.s)->predict(PROPENSE_OUTPUT_CLASS, data.x.view()),
        data.true_y);
  };
  CHECK(error("{use: jerm, quantile: 0.2}") < error("jerm") / 2);
}

TEST_CASE("jerm warns at its iteration limit") {
  const auto data = two_clouds(300);
  const auto warnings = fitted("{use: jerm, max_iterations: 1}", data.x, data.s)->warnings();
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], Contains("did not converge in 1 iterations"));
}

TEST_CASE("vae_pu_occ recovers the classes from biased labels") {
  const std::string one_class = GENERATE("isolation_forest", "ecod");
  CAPTURE(one_class);
  const auto data = two_clouds(2000);
  const auto test = two_clouds(3000, 9);
  auto pipeline = method("{method: vae_pu_occ, learner: {one_class: " + one_class + "}}");
  pipeline.fit(data.x.view(), {.labels = data.s, .prevalence = mean(data.y)});
  CHECK(accuracy(pipeline.predict(test.x.view()).p_positive, test.y) > 0.95);
  // A logistic fit has the mean of its targets, so this counts the picked rows.
  CHECK(mean(pipeline.predict(data.x.view()).p_positive) == Approx(mean(data.y)).margin(1e-6));
}

TEST_CASE("vae_pu_occ picks no row if every positive is labeled") {
  const auto data = two_clouds(300);
  auto pipeline = method("{method: vae_pu_occ, learner: {steps: 8}}");
  pipeline.fit(data.x.view(), {.labels = data.s, .label_frequency = 1});
  CHECK(max_difference(pipeline.predict(data.x.view()).p_positive,
                       scores(*fitted("logistic", data.x, data.s), data.x)) < 1e-6);
}
