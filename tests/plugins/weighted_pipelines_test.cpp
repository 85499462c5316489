// lc, pg, weighted_risk and naive, and the generators that make their settings.
#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

double steep_class(std::span<const double> x) { return sigmoid(2.5 * x[0] - x[1]); }

Column fit_with_true_propensity(std::string_view learner, const Simulation& data) {
  const auto model = component(learner);
  const auto view = data.x.view();
  auto input = runtime::fit_input(view, data.s);
  input.propensity = data.true_e.data();
  model->fit(input);
  return model->predict(PROPENSE_OUTPUT_CLASS, view);
}

runtime::Products generated(std::string_view generator, const Simulation& data,
                            std::uint64_t seed) {
  const auto view = data.x.view();
  return component(generator, seed)->generate(runtime::fit_input(view, data.y));
}

}  // namespace

TEST_CASE("lc, pg and naive are their formulas in the reference label posterior") {
  const auto& data = reference();
  const Column& h = data.expected.at("logistic");
  const auto predicted = [&](std::string_view yaml) {
    auto pipeline = method(yaml);
    pipeline.fit(data.x.view(), {.labels = data.s});
    return reloaded(pipeline).predict(data.x.view());
  };
  const double k = std::ranges::max(h);
  Column e;
  Column y;
  for (const double value : h) {
    e.push_back(std::sqrt(k * value));
    y.push_back(std::sqrt(value / k));
  }
  const auto gap = predicted("propensity: {use: pg, posterior: logistic}");
  CHECK(max_difference(gap.propensity, e) < 1e-5);
  CHECK(max_difference(gap.p_positive, y) < 1e-5);
  CHECK(gap.p_hidden[0] == Approx(y[0] * (1 - e[0]) / (1 - h[0])).margin(1e-5));
  CHECK(max_difference(predicted("{method: lc, propensity: {posterior: logistic}}").propensity, h) <
        1e-5);

  const auto naive = predicted("method: naive");
  CHECK(max_difference(naive.p_positive, h) < 1e-5);
  CHECK(naive.propensity.empty());
  CHECK(naive.p_hidden == naive.p_positive);
}

TEST_CASE("pg can take k from a quantile over the labeled rows") {
  const auto& data = reference();
  Column labeled;
  for (std::size_t i = 0; i < data.s.size(); ++i) {
    if (data.s[i] == 1) labeled.push_back(data.expected.at("logistic")[i]);
  }
  std::ranges::sort(labeled);
  const double median = (labeled[(labeled.size() - 1) / 2] + labeled[labeled.size() / 2]) / 2;
  const auto gap = fitted("{use: pg, posterior: logistic, quantile: 0.5}", data.x, data.s);
  CHECK(result(*gap, "k") == Approx(median).margin(1e-5));
}

TEST_CASE("weighted_risk recovers the class posterior from the true propensity") {
  const auto data =
      simulate(40'000, 3, steep_class, [](auto x) { return 0.2 + 0.6 * sigmoid(x[2]); });
  CHECK(mean_difference(fit_with_true_propensity("weighted_risk", data), data.true_y) < 0.01);
  CHECK(mean_difference(fit_with_true_propensity("naive", data), data.true_y) > 0.2);
}

TEST_CASE("the non-negative correction holds the negative risk at zero") {
  const auto data = simulate(200, 40, steep_class, [](auto) { return 0.4; });
  const auto negative_risk = [&](std::string_view learner) {
    const Column y = fit_with_true_propensity(learner, data);
    double risk = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      risk -= (1 - data.s[i] / 0.4) * std::log(std::max(1 - y[i], 1e-15));
    }
    return risk;
  };
  CHECK(negative_risk("weighted_risk") < -50);
  CHECK(negative_risk("{use: weighted_risk, non_negative: true}") == Approx(0).margin(0.1));
}

TEST_CASE("generators label only positives, at the rate that they state") {
  const auto data = simulate(20'000, 2, steep_class, [](auto) { return 1; });
  const auto constant = generated("{use: constant, c: 0.3}", data, 1);
  CHECK(constant.at("propensity").values == Column(20'000, 0.3));
  CHECK(mean(constant.at("labels").values) / mean(data.y) == Approx(0.3).margin(0.015));
  CHECK(generated("{use: constant, c: 0.3}", data, 1).at("labels").values ==
        constant.at("labels").values);
  CHECK(generated("{use: constant, c: 0.3}", data, 2).at("labels").values !=
        constant.at("labels").values);

  Column scaled_truth = data.true_y;
  for (double& value : scaled_truth) value *= 0.6;
  CHECK(max_difference(generated("{use: scaled, k: 0.6}", data, 1).at("propensity").values,
                       scaled_truth) < 0.02);
}
