#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

constexpr const char* small_forest = "{use: forest, trees: 40}";

// No column says anything by itself.
Simulation quadrants(std::int64_t rows, std::uint64_t seed = 1) {
  return simulate(
      rows, 4, [](auto x) { return x[0] * x[1] > 0 ? 0.9 : 0.1; }, [](auto) { return 1; }, seed);
}

Column out_of_sample(const runtime::Instance& model, const Simulation& data) {
  const auto view = data.x.view();
  Column held_out(data.y.size());
  model.out_of_sample(runtime::fit_input(view, data.y), held_out.data());
  return held_out;
}

}  // namespace

TEST_CASE("forest learns an interaction, and better from more rows") {
  const auto test = quadrants(1000, 2);
  const auto error = [&](std::int64_t rows) {
    const auto data = quadrants(rows);
    return mean_difference(scores(*fitted("forest", data.x, data.y), test.x), test.true_y);
  };
  const double from_many = error(6000);
  CHECK(from_many < 0.08);
  CHECK(from_many < error(600) / 2);
}

TEST_CASE("a row's forest score does not depend on its own label") {
  auto data = quadrants(300);
  const char* const forest = "{use: forest, trees: 40, shrinkage: 4}";
  const auto model = fitted(forest, data.x, data.y);
  const Column before = scores(*model, data.x);
  CHECK(before == out_of_sample(*model, data));

  data.y[7] = 1 - data.y[7];
  const Column after = scores(*fitted(forest, data.x, data.y), data.x);
  CHECK(after[7] == before[7]);
  CHECK(after != before);
}

TEST_CASE("forest learns features that take only a few patterns") {
  auto data = quadrants(2000);
  for (std::size_t k = 0; k < data.x.values.size(); ++k) {
    data.x.values[k] = k % 4 < 2 && data.x.values[k] > 0 ? 1 : 0;
  }
  const auto model = fitted(small_forest, data.x, data.y);
  CHECK(mean_difference(scores(*model, data.x), data.true_y) < 0.03);
  CHECK(mean_difference(out_of_sample(*model, data), data.true_y) < 0.03);
}

TEST_CASE("forest scores do not depend on units, layout, row order or threads") {
  auto data = quadrants(500);
  for (double& value : data.x.values) value = std::abs(value) < 0.3 ? 0 : value;
  const Column expected = scores(*fitted(small_forest, data.x, data.y), data.x);

  auto other_units = data.x;
  for (double& value : other_units.values) value = 1000 * value + 17;
  CHECK(scores(*fitted(small_forest, other_units, data.y), other_units) == expected);

  const auto sparse = sparse_copy(data.x);
  CHECK(scores(*fitted(small_forest, sparse, data.y), sparse) == expected);

  auto order = runtime::all_rows(500);
  std::ranges::reverse(order);
  const auto reversed = runtime::select_rows(data.x.view(), order);
  CHECK(scores(*fitted(small_forest, reversed, runtime::select_rows(data.y, order)), data.x) ==
        expected);

  const auto alone = component(small_forest, 0, 1);
  const auto view = data.x.view();
  alone->fit(runtime::fit_input(view, data.y));
  CHECK(scores(*alone, data.x) == expected);
}

TEST_CASE("forest honours weights and soft targets") {
  const auto data = quadrants(2000);
  // Every row says both that it is 0.9 and, with a third of the weight, that it is 0.1.
  auto twice = runtime::all_rows(4000);
  for (auto& row : twice) row /= 2;
  Column target(4000, 0.9);
  Column weight(4000, 3e-3);
  for (std::size_t i = 0; i < target.size(); i += 2) {
    target[i] = 0.1;
    weight[i] = 1e-3;
  }
  const auto model =
      fitted(small_forest, runtime::select_rows(data.x.view(), twice), target, weight);
  CHECK(max_difference(scores(*model, data.x), Column(2000, 0.7)) < 1e-5);
}

TEST_CASE("forest falls back on the mean target") {
  auto data = quadrants(200);
  SECTION("for a row that is in every bag") {
    const Column p = scores(*fitted("{use: forest, trees: 1}", data.x, data.y), data.x);
    const auto fallbacks = std::ranges::count(p, mean(data.y));
    CHECK(fallbacks > 90);
    CHECK(fallbacks < 150);
  }
  SECTION("when no column varies") {
    std::ranges::fill(data.x.values, 3);
    const Column p = scores(*fitted("forest", data.x, data.y), data.x);
    CHECK(max_difference(p, Column(200, mean(data.y))) < 0.02);
  }
}

TEST_CASE("a saved forest gives the same scores") {
  const auto data = quadrants(400);
  auto model = method("learner: {use: naive, model: {use: forest, trees: 20}}");
  model.fit(data.x.view(), {.labels = data.y});
  const auto test = quadrants(100, 2);
  CHECK(reloaded(model).predict(test.x.view()).p_positive ==
        model.predict(test.x.view()).p_positive);
}

TEST_CASE("a saved tree with a node that is neither a leaf nor a split is refused") {
  auto state = fitted("{use: forest, trees: 2}", reference().x, reference().s)->save();
  state.arrays.at("tree.0").values[0] = -1e-300;
  CHECK_THROWS_WITH(component("{use: forest, trees: 2}")->load(state),
                    Catch::Contains("not a tree"));
}
