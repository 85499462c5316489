// What holds of every preset in the registry, and the recovery of the propensity by lc and pg.
#include <cmath>

#include "propense/random.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/places.hpp"
#include "support/samples.hpp"
#include "tables/dataset.hpp"
#include "tables/encoder.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

std::vector<std::string> presets() {
  std::vector<std::string> names;
  for (const auto& preset : engine().registry().presets()) names.push_back(preset.first);
  return names;
}

// Features that are uniform on [-1.7, 1.7].
Simulation bounded(std::int64_t rows, const RowFunction& y, const RowFunction& e,
                   std::uint64_t seed) {
  const auto squash = [](double z) { return 1.7 * std::erf(z / std::sqrt(2)); };
  const auto squashed = [&](const RowFunction& f) {
    return [&](auto z) { return f(Column{squash(z[0]), squash(z[1])}); };
  };
  auto data = simulate(rows, 2, squashed(y), squashed(e), seed);
  for (double& value : data.x.values) value = squash(value);
  return data;
}

// The error at the positives of fresh rows, after a fit on so many.
double propensity_error(const char* estimator, std::int64_t rows, const RowFunction& y,
                        const RowFunction& e) {
  const auto test = bounded(4000, y, e, 99);
  Column errors;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const auto data = bounded(rows, y, e, seed);
    const Column found =
        fitted(estimator, data.x, data.s)->predict(PROPENSE_OUTPUT_PROPENSITY, test.x.view());
    errors.push_back(mean_difference(found, test.true_e, test.y));
  }
  return mean(errors);
}

// Three quarters of the rows to train on, and the rest to test on.
struct Banknotes {
  runtime::Matrix x_train, x_test;
  Column y_train, y_test;

  Banknotes(const std::filesystem::path& file, Random& random) {
    auto& pool = engine().pool();
    const auto table = tables::read_dataset({.file = file, .truth = "y"}, pool);
    auto train = runtime::all_rows(table.rows);
    random.shuffle(train);
    const std::vector test(train.begin() + table.rows * 3 / 4, train.end());
    train.resize(train.size() - test.size());

    Notices warnings;
    const auto encoder = tables::Encoder::fit(table.features, pool, train);
    x_train = encoder.encode(table.features, pool, warnings, train);
    x_test = encoder.encode(table.features, pool, warnings, test);
    y_train = runtime::select_rows(table.facts.truth, train);
    y_test = runtime::select_rows(table.facts.truth, test);
  }

  double accuracy_of(const std::string& preset, const Column& labels) const {
    auto pipeline = method("method: " + preset);
    pipeline.fit(x_train.view(), {.labels = labels});
    return accuracy(pipeline.predict(x_test.view()).p_positive, y_test);
  }
};

}  // namespace

TEST_CASE("every preset saves, reloads and predicts the same probabilities") {
  const auto name = GENERATE(from_range(presets()));
  CAPTURE(name);
  const auto overlapping = [](auto x) { return sigmoid(1.5 * x[0] - x[1]); };
  const auto data = simulate(400, 3, overlapping, [](auto) { return 0.3; });
  auto pipeline = method("method: " + name);
  pipeline.fit(data.x.view(), {.labels = data.s});

  auto fresh = simulate(
      200, 3, overlapping, [](auto) { return 0.3; }, 2);
  for (int k = 0; k < 30; ++k) fresh.x.values[k] *= 100;  // far from all training rows
  const auto before = pipeline.predict(fresh.x.view());
  const auto after = reloaded(pipeline).predict(fresh.x.view());
  CHECK(after.p_positive == before.p_positive);
  CHECK(after.propensity == before.propensity);
  CHECK(after.p_hidden == before.p_hidden);
  for (const Column& column : {after.p_positive, after.propensity, after.p_hidden}) {
    CHECK(std::ranges::all_of(column, [](double p) { return p >= 0 && p <= 1; }));
  }
}

TEST_CASE("every preset that corrects for hidden positives classifies banknotes") {
  const auto file = data_set("banknote.csv");
  if (!file) return;
  Random random(1);
  const Banknotes notes(*file, random);
  Column s = notes.y_train;
  for (double& label : s) label = random.bernoulli(0.3) ? label : 0;
  for (const auto& name : presets()) {
    if (name == "naive" || name == "tm_simple") continue;
    CAPTURE(name);
    CHECK(notes.accuracy_of(name, s) > 0.8);
  }
}

TEST_CASE("presets classify banknotes whose labels are biased") {
  const auto file = data_set("banknote.csv");
  if (!file) return;
  const auto* generator = GENERATE("logistic_bias", "product");
  Random random(1);
  const Banknotes notes(*file, random);
  const auto view = notes.x_train.view();
  const Column s =
      component(generator)->generate(runtime::fit_input(view, notes.y_train)).at("labels").values;
  for (const char* name : {"vae_pu_occ", "jerm", "pusb", "upu", "nnpu_mlp", "dedpul", "km"}) {
    CAPTURE(generator, name);
    CHECK(notes.accuracy_of(name, s) > 0.8);
  }
}

TEST_CASE("lc recovers a wavy propensity of separate classes, and better from more rows") {
  const auto y = [](auto x) { return x[0] > 0 ? 1 : 0; };
  const auto e = [](auto x) { return 0.5 + 0.3 * std::sin(2 * x[1]); };
  const double large = propensity_error("lc", 20'000, y, e);
  CHECK(large < 0.06);
  CHECK(large < propensity_error("lc", 300, y, e) / 2);
}

TEST_CASE("pg recovers a propensity that is a multiple of y, and better from more rows") {
  const auto y = [](auto x) { return sigmoid(3 * x[0] - 1.5 * x[1]); };
  const auto e = [&](auto x) { return 0.6 * y(x); };
  // The maximum settles only because the features are bounded: it follows the least certain row.
  const auto* pg = GENERATE("pg", "{use: pg, quantile: 0.9}");
  CAPTURE(pg);
  const double large = propensity_error(pg, 10'000, y, e);
  CHECK(large < 0.04);
  CHECK(large < propensity_error(pg, 300, y, e) / 1.5);
}
