// Built-in components do what they declare, on data where a shortcut would show.
#include <cmath>

#include "statistics/metrics.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

TEST_CASE("out-of-sample propensities do not echo random labels on wide noise") {
  const auto noise = simulate(
      300, 600, [](auto) { return 0.6; }, [](auto) { return 0.5; });
  const auto view = noise.x.view();
  int examined = 0;
  for (const auto& [name, declared] : engine().registry().components()) {
    if (declared.kind != PROPENSE_KIND_ESTIMATOR || !declared.can(PROPENSE_CAN_OUT_OF_SAMPLE))
      continue;
    CAPTURE(name);
    const bool has_posterior = declared.parameters[0].name == "posterior";
    const auto estimator =
        fitted(has_posterior ? "{use: " + name + ", posterior: logistic}" : name, noise.x, noise.s);
    Column e(noise.s.size());
    estimator->out_of_sample(runtime::fit_input(view, noise.s), e.data());
    CHECK(statistics::auc(e, noise.s) < 0.65);
    ++examined;
  }
  CHECK(examined >= 6);
}

TEST_CASE("pg's quantile counts a weight as repeated rows") {
  const auto& data = reference();
  Column weight;
  std::vector<std::int64_t> copies;
  for (std::int64_t row = 0; row < data.x.rows; ++row) {
    const int count = data.x.values[row * data.x.columns] > 0.5 ? 6 : 1;
    weight.push_back(count);
    copies.insert(copies.end(), count, row);
  }
  const char* pg = "{use: pg, posterior: logistic, quantile: 0.5}";
  const auto repeated =
      fitted(pg, runtime::select_rows(data.x.view(), copies), runtime::select_rows(data.s, copies));
  CHECK(result(*fitted(pg, data.x, data.s, weight), "k") == Approx(result(*repeated, "k")));
}

TEST_CASE("auto's standard error holds the variance between its hypotheses") {
  const auto data = simulate(
      3000, 2, [](auto x) { return sigmoid(4 * x[0] - 1); }, [](auto) { return 0.4; });
  const auto with_power = [&](const std::string& power) {
    return fitted("{use: auto, posteriors: [logistic], class_power: " + power + "}", data.x,
                  data.s);
  };
  const auto prevalence = [&](const runtime::Instance& model) {
    return mean(model.predict(PROPENSE_OUTPUT_CLASS, data.x.view()));
  };
  // The power moves all but the constant hypothesis, and not how likely any of them is.
  const auto near = with_power("1");
  const auto far = with_power("0.3");
  const double constant = result(*far, "constant_propensity_probability");
  REQUIRE((constant > 0.05 && constant < 0.95));
  const double gap = (prevalence(*far) - prevalence(*near)) / (1 - constant);
  CHECK(result(*far, PROPENSE_RESULT_PREVALENCE_ERROR) >
        0.9 * gap * std::sqrt(constant * (1 - constant)));
}
