// What lets the default keep its speed on tables of every shape.
#include <algorithm>
#include <cmath>

#include "propense/random.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

Simulation two_quadrants(std::int64_t rows, std::uint64_t seed = 1) {
  return simulate(
      rows, 4, [](auto x) { return x[0] > 0 && x[1] > -0.5 ? 0.9 : 0.1; }, [](auto) { return 1; },
      seed);
}

// The indicators of two categories. The class is likely where the first is even, unless the second
// is 0.
Simulation two_categories(std::int64_t rows, std::int64_t levels, std::uint64_t seed = 1) {
  Simulation data{runtime::Matrix::dense(rows, levels + 3), {}, {}, {}, {}};
  Random random(seed);
  for (std::int64_t i = 0; i < rows; ++i) {
    const auto first = random.below(levels);
    const auto second = random.below(3);
    data.x.values[i * data.x.columns + first] =
        data.x.values[i * data.x.columns + levels + second] = 1;
    data.true_y.push_back(first % 2 == 0 && second > 0 ? 0.9 : 0.1);
    data.y.push_back(random.bernoulli(data.true_y.back()) ? 1 : 0);
  }
  return data;
}

Column posterior_slopes(const std::string& yaml, const runtime::Matrix& x, const Column& labels) {
  auto model = method(yaml);
  model.fit(x.view(), {.labels = labels});
  CHECK(reloaded(model).predict(x.view()).p_hidden == model.predict(x.view()).p_hidden);
  return std::get<Column>(model.results().at("posterior_slopes"));
}

}  // namespace

TEST_CASE("gbm learns steps, and better from more rows") {
  const auto test = two_quadrants(1000, 2);
  const auto error = [&](std::int64_t rows) {
    const auto data = two_quadrants(rows);
    return mean_difference(scores(*fitted("gbm", data.x, data.y), test.x), test.true_y);
  };
  const double from_many = error(10'000);
  CHECK(from_many < 0.03);
  CHECK(from_many < error(500) / 2);
}

TEST_CASE("gbm stops at once where the columns are noise") {
  const auto data = simulate(
      3000, 10, [](auto) { return 0.3; }, [](auto) { return 1; });
  const auto model = fitted("gbm", data.x, data.y);
  CHECK(result(*model, "trees") <= 5);
  CHECK(max_difference(scores(*model, data.x), data.true_y) < 0.1);
}

TEST_CASE("trees learn from the indicators of a category, dense or sparse, and after a reload") {
  const std::string name = GENERATE("forest", "gbm");
  CAPTURE(name);
  const auto data = two_categories(8000, 60);
  const auto test = two_categories(500, 60, 2);
  const auto model = fitted(name, data.x, data.y);
  const Column p = scores(*model, test.x);
  CHECK(mean_difference(p, test.true_y) < 0.06);
  CHECK(scores(*fitted(name, sparse_copy(data.x), data.y), sparse_copy(test.x)) == p);
  const auto loaded = component(name);
  loaded->load(model->save());
  CHECK(scores(*loaded, test.x) == p);
}

TEST_CASE("a saved gbm whose trees are cut short, or name no column, is refused") {
  const auto data = two_quadrants(500);
  auto state = fitted("gbm", data.x, data.y)->save();
  auto& trees = state.arrays.at("trees");
  SECTION("cut short") {
    trees.values.pop_back();
    --trees.rows;
  }
  SECTION("no such column") { trees.values[0] = 4; }
  CHECK_THROWS_WITH(component("gbm")->load(state), Catch::Contains("a tree is unsound"));
}

TEST_CASE("a posterior stands aside beyond its limits, and predicts the mean") {
  const auto data = two_categories(600, 100);
  const auto stands_aside = [&](const std::string& yaml) {
    const auto model = fitted(yaml, data.x, data.y);
    const bool is_constant =
        max_difference(scores(*model, data.x), Column(600, mean(data.y))) < 1e-12;
    CHECK(model->results().contains("stands_aside") == is_constant);
    return is_constant;
  };
  CHECK(stands_aside("{use: gbm, min_rows: 601}"));
  CHECK(stands_aside("{use: forest, max_rows: 599}"));
  CHECK_FALSE(stands_aside("{use: forest, min_rows: 600, max_rows: 600}"));
  // The rare indicators hold 0.99 of a variance of 1.66.
  CHECK(stands_aside("{use: gp, rare_columns: 5}"));
  CHECK_FALSE(stands_aside("{use: gp, rare_columns: 50}"));
}

TEST_CASE("auto takes the posteriors that suit the table") {
  const auto is_used = [](const Simulation& data) {
    std::vector<bool> used;
    for (const double slope : posterior_slopes("method: auto", sparse_copy(data.x), data.y))
      used.push_back(slope != 0);
    return used;
  };
  CHECK(is_used(two_quadrants(500)) == std::vector{true, true, true, true, false});
  CHECK(is_used(two_quadrants(9000)) == std::vector{true, true, false, false, true});

  auto words = simulate(
      400, 3000, [](auto) { return 0.3; }, [](auto) { return 1; });
  for (double& value : words.x.values) value = value > 2.3 ? 1 : 0;
  CHECK(is_used(words) == std::vector{true, false, false, false, false});
  CHECK_THROWS_WITH(
      posterior_slopes("propensity: {use: auto, posteriors: [{use: gbm, min_rows: 401}]}", words.x,
                       words.y),
      Catch::Contains("stands aside"));
}

TEST_CASE("logistic on far more columns than rows reaches the optimum") {
  const auto data = simulate(
      60, 400, [](auto x) { return sigmoid(2 * x[0]); }, [](auto) { return 1; });
  const auto model = fitted("{use: logistic, l2: 3}", data.x, data.y);
  const Column p = scores(*model, data.x);
  // There, l2 times the slopes equals X' (y - p).
  Column expected(400);
  for (std::size_t k = 0; k < data.x.values.size(); ++k)
    expected[k % 400] += data.x.values[k] * (data.y[k / 400] - p[k / 400]) / 3;
  CHECK(max_difference(std::get<Column>(model->results().at("coefficients")), expected) < 1e-6);
  CHECK(mean(p) == Approx(mean(data.y)).margin(1e-6));
}
