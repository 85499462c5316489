// boosted, mlp and density_ratio, alone and as children.
#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/places.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

bool has_boosted() {
  if (engine().registry().find("boosted") != nullptr) return true;
  skip("built without XGBoost");
  return false;
}

std::vector<std::string> posteriors() {
  std::vector<std::string> names{"mlp", "density_ratio", "boosted"};
  if (engine().registry().find("boosted") == nullptr) names.pop_back();
  return names;
}

double disc(std::span<const double> x) { return sigmoid(4 - 3 * (x[0] * x[0] + x[1] * x[1])); }

Simulation disc_problem(std::int64_t rows, std::uint64_t seed = 1) {
  return simulate(
      rows, 3, disc, [](auto x) { return 0.2 + 0.6 * sigmoid(2 * x[2]); }, seed);
}

Column out_of_sample(const runtime::Instance& model, const runtime::Matrix& x, const Column& s) {
  Column held_out(s.size());
  const auto view = x.view();
  model.out_of_sample(runtime::fit_input(view, s), held_out.data());
  return held_out;
}

// How much higher the rows with a target of 1 score than those with 0.
double gap(const Column& scores, const Column& target) {
  const Column zeros(scores.size());
  const double among_ones = mean_difference(scores, zeros, target);
  return (among_ones - mean(scores)) / (1 - mean(target));
}

}  // namespace

TEST_CASE("flexible posteriors learn a disc, and better from more rows") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  const auto test = disc_problem(2000, 9);
  const auto error = [&](std::int64_t rows) {
    const auto data = disc_problem(rows);
    const auto model = fitted(name, data.x, data.y);
    CHECK(model->warnings().empty());
    return mean_difference(scores(*model, test.x), test.true_y);
  };
  const double large = error(8000);
  CHECK(large < 0.04);
  CHECK(large < error(400) / 1.5);
}

TEST_CASE("flexible posteriors do not memorise labels that are noise") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  const auto data = simulate(
      600, 10, [](auto) { return 0.3; }, [](auto) { return 1; });
  const auto model = fitted(name, data.x, data.y);
  CHECK(gap(scores(*model, data.x), data.y) < 0.05);
  CHECK(gap(out_of_sample(*model, data.x, data.y), data.y) < 0.01);
}

TEST_CASE("without early stopping labels are memorised, but not out of sample") {
  const auto data = simulate(
      300, 10, [](auto) { return 0.5; }, [](auto) { return 1; });
  for (const auto& name : posteriors()) {
    if (name == "density_ratio") continue;
    CAPTURE(name);
    const auto model =
        fitted("{use: " + name + ", early_stopping: false, l2: 0.01, max_iterations: 300}", data.x,
               data.y);
    CHECK(gap(scores(*model, data.x), data.y) > 0.6);
    CHECK(std::abs(gap(out_of_sample(*model, data.x, data.y), data.y)) < 0.12);
  }
}

TEST_CASE("flexible posteriors honour soft targets and weights") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  const auto data = disc_problem(2000);
  CHECK(mean_difference(scores(*fitted(name, data.x, data.true_y), data.x), data.true_y) < 0.035);

  // Three times the weight on the ones is three times the odds.
  Column weight = data.y;
  Column expected = data.true_y;
  for (double& value : weight) value = 1 + 2 * value;
  for (double& y : expected) y = 3 * y / (1 + 2 * y);
  const Column weighted = scores(*fitted(name, data.x, data.y, weight), data.x);
  CHECK(mean(weighted) == Approx(mean(expected)).margin(0.025));
}

TEST_CASE("flexible posteriors do not depend on threads, layout, batch or weightless rows") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  auto data = disc_problem(700);
  for (double& value : data.x.values) value = std::abs(value) < 0.4 ? 0 : value;
  const auto view = data.x.view();
  const auto model = fitted(name, data.x, data.y);
  const Column expected = scores(*model, data.x);

  const auto serial = component(name, 0, 1);
  serial->fit(runtime::fit_input(view, data.y));
  CHECK(scores(*serial, data.x) == expected);
  CHECK(max_difference(scores(*fitted(name, sparse_copy(data.x), data.y), data.x), expected) <
        1e-6);
  CHECK(scores(*model, runtime::select_rows(view, std::vector<std::int64_t>{611}))[0] ==
        expected[611]);

  auto padded = runtime::all_rows(700);
  padded.insert(padded.begin() + 5, 50, 0);
  Column weight(750, 1);
  std::fill_n(weight.begin() + 5, 50, 0);
  const auto weightless = fitted(name, runtime::select_rows(view, padded),
                                 runtime::select_rows(data.y, padded), weight);
  CHECK(max_difference(scores(*weightless, data.x), expected) < 1e-6);
}

TEST_CASE("flexible posteriors survive degenerate input") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  Column five_of_400(400);
  std::fill_n(five_of_400.begin(), 5, 1);
  const auto zeros = runtime::Matrix::dense(400, 2);
  CHECK(scores(*fitted(name, zeros, five_of_400), zeros)[0] == Approx(0.0125).margin(0.002));
  const auto data = disc_problem(400);
  CHECK(mean(scores(*fitted(name, data.x, five_of_400), data.x)) == Approx(0.0125).margin(0.005));
  CHECK(mean(scores(*fitted(name, data.x, Column(400, 0)), data.x)) < 1e-4);
  CHECK(mean(scores(*fitted(name, data.x, Column(400, 1)), data.x)) > 1 - 1e-4);
  const auto wide = simulate(3, 50, disc, [](auto) { return 1; });
  CHECK_NOTHROW(scores(*fitted(name, wide.x, {1, 0, 0}), wide.x));
}

TEST_CASE("a saved flexible posterior predicts the same, and a damaged one is refused") {
  const auto name = GENERATE(from_range(posteriors()));
  const auto data = disc_problem(300);
  const auto model = fitted(name, data.x, data.y);
  const auto loaded_scores = [&](const runtime::State& state) {
    const auto copy = component(name);
    copy->load(state);
    return scores(*copy, data.x);
  };
  const auto state = model->save();
  CHECK(loaded_scores(state) == scores(*model, data.x));
  for (const auto& entry : state.arrays) {
    const std::string& key = entry.first;
    CAPTURE(name, key);
    auto damaged = state;
    runtime::Array& array = damaged.arrays.at(key);
    if (key.ends_with("lefts") || key.ends_with("columns") || key.ends_with("sizes")) {
      array.values[0] = 1e6;
    } else {
      array.values.resize(--array.rows * array.columns);
    }
    CHECK_THROWS_AS(loaded_scores(damaged), InputError);
  }
}

TEST_CASE("mlp and boosted warn at their iteration limit") {
  const auto data = disc_problem(500);
  for (const auto& name : posteriors()) {
    if (name == "density_ratio") continue;
    const auto model = fitted("{use: " + name + ", max_iterations: 3}", data.x, data.y);
    CHECK(result(*model, "iterations") == 3);
    CHECK_THAT(model->warnings().at(0), Contains("did not converge in 3 iterations"));
  }
}

TEST_CASE("mlp goes on from a warm start, a few steps at a time") {
  const auto data = disc_problem(1500);
  const auto view = data.x.view();
  auto input = runtime::fit_input(view, data.y);
  input.step_limit = 20;
  input.warm_start = 1;
  const auto model = component("mlp");
  model->fit(input);
  CHECK(result(*model, "iterations") == 20);
  CHECK(model->warnings().empty());
  const Column first = scores(*model, data.x);
  for (int round = 0; round < 15; ++round) model->fit(input);
  CHECK(mean_difference(scores(*model, data.x), data.true_y) <
        mean_difference(first, data.true_y) / 3);
  input.warm_start = 0;
  model->fit(input);
  CHECK(scores(*model, data.x) == first);
}

TEST_CASE("mlp without a hidden layer is scikit-learn's logistic regression") {
  const auto& data = reference();
  const auto model =
      fitted("{use: mlp, layers: 0, early_stopping: false, batch: 800}", data.x, data.s);
  CHECK(max_difference(scores(*model, data.x), data.expected.at("logistic")) < 0.005);
}

TEST_CASE("density_ratio solves the uLSIF equations") {
  // One labeled row at 0, so one bump phi there. With the constant, that is a ridge line in phi.
  auto x = runtime::Matrix::dense(4, 1);
  x.values = {0, 1, -1, 2};
  Column phi;
  Column squares;
  for (const double value : x.values) {
    phi.push_back(std::exp(-value * value / 8));
    squares.push_back(phi.back() * phi.back());
  }
  const double slope = (1 - mean(phi)) / 4 / (mean(squares) - mean(phi) * mean(phi) + 0.1);
  const Column h = scores(*fitted("{use: density_ratio, width: 2, l2: 0.1}", x, {1, 0, 0, 0}), x);
  for (int i = 0; i < 4; ++i) CHECK(h[i] == Approx(0.25 + slope * (phi[i] - mean(phi))));
}

TEST_CASE("one boosted stump takes a Newton step on either side of its cut") {
  if (!has_boosted()) return;
  // Zeros travel as missing values, so try them on each side and absent.
  const double origin = GENERATE(0, -1, -2, -3, -0.5, -2.5);
  CAPTURE(origin);
  auto x = runtime::Matrix::dense(40, 1);
  Column target;
  for (int i = 0; i < 40; ++i) {
    x.values[i] = origin + i % 4;
    target.push_back(i % 4 < 2 ? 0.1 : 0.7);
  }
  const std::string stump =
      "{use: boosted, early_stopping: false, max_iterations: 1, depth: 1, learning_rate: 0.5, l2: "
      "2";
  const auto model = fitted(stump + "}", x, target);
  const double step = 0.5 * 20 * 0.3 / (20 * 0.4 * 0.6 + 2);
  Column expected;
  for (const double t : target) {
    expected.push_back(sigmoid(std::log(0.4 / 0.6) + (t > 0.4 ? step : -step)));
  }
  CHECK(max_difference(scores(*model, x), expected) < 1e-6);
  CHECK(scores(*model, runtime::Matrix::dense(1, 1))[0] == Approx(expected[origin > -1.5 ? 0 : 3]));
  CHECK(scores(*fitted(stump + ", min_child_weight: 6}", x, target), x)[0] == Approx(0.4));
}

TEST_CASE("our trees score as XGBoost scored them") {
  if (!has_boosted()) return;
  // The objective comes from XGBoost's own predictions. No fold gives up, so it is that of all.
  auto data = disc_problem(1000);
  for (double& value : data.x.values) value = std::abs(value) < 0.4 ? 0 : value;
  const auto model = fitted("{use: boosted, max_iterations: 25}", data.x, data.y);
  Column losses = out_of_sample(*model, data.x, data.y);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    losses[i] = -std::log(data.y[i] == 1 ? losses[i] : 1 - losses[i]);
  }
  CHECK(mean(losses) == Approx(result(*model, "objective")).epsilon(1e-6));
}

TEST_CASE("weighted_risk fits the odds with a child that takes no targets above 1") {
  const auto name = GENERATE(from_range(posteriors()));
  CAPTURE(name);
  const auto data = disc_problem(8000);
  const auto view = data.x.view();
  auto input = runtime::fit_input(view, data.s);
  input.propensity = data.true_e.data();
  const auto learner = component("{use: weighted_risk, model: " + name + "}");
  learner->fit(input);
  CHECK(std::get<std::string>(learner->results().at("form")) == "odds");
  CHECK(mean_difference(learner->predict(PROPENSE_OUTPUT_CLASS, view), data.true_y) < 0.08);
}

TEST_CASE("sar_em takes a boosted classifier beside a logistic propensity") {
  if (!has_boosted()) return;
  const auto data = disc_problem(3000);
  auto pipeline =
      method("{method: sar_em, propensity: {classifier: boosted, propensity: logistic}}");
  pipeline.fit(data.x.view(),
               {.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {2}});
  const auto found = reloaded(pipeline).predict(data.x.view());
  CHECK(accuracy(found.p_positive, data.y) > accuracy(data.true_y, data.y) - 0.04);
  CHECK(mean_difference(found.propensity, data.true_e, data.y) < 0.1);
}
