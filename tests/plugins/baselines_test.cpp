// The estimators of one label frequency, or of one for each cluster, and the learners that assume
// a constant propensity.
#include <algorithm>
#include <cmath>

#include "propense/errors.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

double half_plane(std::span<const double> x) { return x[0] > 0 ? 1 : 0; }
double overlapping(std::span<const double> x) { return sigmoid(3 * x[0] - 1.5 * x[1]); }

Simulation constant_labels(std::int64_t rows, const RowFunction& y, std::uint64_t seed = 1) {
  return simulate(
      rows, 3, y, [](auto) { return 0.3; }, seed);
}

Column propensity(const runtime::Instance& estimator, const runtime::Matrix& x) {
  return estimator.predict(PROPENSE_OUTPUT_PROPENSITY, x.view());
}

Column classes(const runtime::Instance& learner, const runtime::Matrix& x) {
  return learner.predict(PROPENSE_OUTPUT_CLASS, x.view());
}

// The mean error of the propensity at the positives, over four data sets.
template <class Make>
double propensity_error(std::string_view estimator, std::int64_t rows, const Make& make) {
  Column errors;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Simulation data = make(rows, seed);
    const Column e = propensity(*fitted(estimator, data.x, data.s), data.x);
    errors.push_back(mean_difference(e, data.true_e, data.y));
  }
  return mean(errors);
}

// Two far-apart groups, labeled at rates of 0.2 and 0.7, with the classes apart in each.
Simulation two_groups(std::int64_t rows, std::uint64_t seed) {
  auto data = simulate(
      rows, 3, half_plane, [](auto x) { return x[1] > 0 ? 0.7 : 0.2; }, seed);
  for (std::int64_t i = 0; i < rows; ++i) {
    data.x.values[3 * i + 1] += std::copysign(5, data.x.values[3 * i + 1]);
  }
  return data;
}

Simulation five_labeled() {
  auto data = constant_labels(400, half_plane);
  int kept = 0;
  for (double& label : data.s) label = label == 1 && ++kept <= 5 ? 1 : 0;
  return data;
}

fitting::Prediction predicted(std::string_view yaml, const Simulation& data,
                              fitting::Evidence evidence = {}) {
  evidence.labels = data.s;
  auto pipeline = method(yaml);
  pipeline.fit(data.x.view(), evidence);
  return pipeline.predict(data.x.view());
}

}  // namespace

TEST_CASE("tice gives the check value of the authors' algorithm") {
  // Neither a change of units nor a sparse layout may move a value across a cut.
  const double unit = GENERATE(1.0, 0.37);
  const double origin = GENERATE(0.0, 0.25);
  auto x = runtime::Matrix::dense(2000, 3);
  Column s;
  for (int i = 0; i < 2000; ++i) {
    const Column row{37 * i % 101 / 100.0, 53 * i % 103 / 102.0, 71 * i % 107 / 106.0};
    for (int j = 0; j < 3; ++j) x.values[3 * i + j] = (row[j] - origin) / unit;
    s.push_back(row[0] + row[1] > 1 && 7 * i % 11 < 5 ? 1 : 0);
  }
  REQUIRE(std::ranges::count(s, 1) == 452);
  for (const auto& layout : {x, sparse_copy(x)}) {
    const auto tice = fitted("{use: tice, assignment: cyclic}", layout, s);
    CHECK(propensity(*tice, layout)[0] == Approx(0.36605435138).epsilon(0).margin(1e-11));
    CHECK(tice->warnings().empty());
  }
}

TEST_CASE("tice is a lower bound that tightens") {
  // Below about 12,000 rows the algorithm trades confidence for tightness, and may overshoot.
  double previous = 0;
  for (const int rows : {12'500, 50'000, 200'000}) {
    const auto data = constant_labels(rows, half_plane);
    const double c = result(*fitted("tice", data.x, data.s), "label_frequency");
    CHECK(c > previous);
    CHECK(c < 0.3);
    previous = c;
  }
  CHECK(previous > 0.28);
}

TEST_CASE("bbe recovers a constant propensity, with an error that falls") {
  const auto make = [](auto rows, auto seed) { return constant_labels(rows, overlapping, seed); };
  const double large = propensity_error("bbe", 50'000, make);
  CHECK(large < 0.015);
  CHECK(large < propensity_error("bbe", 500, make) / 2);
}

TEST_CASE("elkan_noto recovers a constant propensity, with an error that falls") {
  // With the class in a column of its own, a logistic model can express h.
  const auto make = [](auto rows, auto seed) {
    auto data = constant_labels(rows, half_plane, seed);
    for (std::int64_t i = 0; i < rows; ++i) data.x.values[3 * i] = 4 * data.y[i];
    return data;
  };
  const auto* estimator = GENERATE("elkan_noto", "{use: elkan_noto, hold_out: 0.3}");
  const double large = propensity_error(estimator, 50'000, make);
  CHECK(large < 0.005);
  CHECK(large < propensity_error(estimator, 500, make) / 2);
  const auto data = make(20'000, 1);
  CHECK(mean_difference(classes(*fitted(estimator, data.x, data.s), data.x), data.y) < 0.02);
}

TEST_CASE("cluster recovers each cluster's propensity, with an error that falls") {
  const auto* estimator = GENERATE("cluster", "{use: cluster, share: bbe}");
  CAPTURE(estimator);
  const double large = propensity_error(estimator, 40'000, two_groups);
  CHECK(large < 0.015);
  CHECK(large < propensity_error(estimator, 600, two_groups) / 2);
  const auto data = two_groups(2000, 1);
  CHECK(result(*fitted(estimator, data.x, data.s), "clusters") == 2);
}

TEST_CASE("AlphaMax finds positive shares near either end") {
  const double cut = GENERATE(2.0, 1.45, 0.0, -1.8, -10.0);
  const auto data = constant_labels(40'000, [&](auto x) { return x[0] > cut ? 1 : 0; });
  const double labeled = mean(data.s);
  const double e = propensity(*fitted("{use: cluster, clusters: 1}", data.x, data.s), data.x)[0];
  const double share = (mean(data.y) - labeled) / (1 - labeled);
  CAPTURE(share);
  CHECK((labeled / e - labeled) / (1 - labeled) == Approx(share).margin(0.005 + 0.03 * share));
}

TEST_CASE("a known label frequency or prevalence replaces the estimate") {
  const auto data = constant_labels(2000, overlapping);
  for (const std::string name : {"tice", "bbe", "elkan_noto", "nnpu"}) {
    CAPTURE(name);
    CHECK(predicted("method: " + name, data, {.label_frequency = 0.4}).propensity[0] == 0.4);
    CHECK(predicted("method: " + name, data, {.prevalence = 0.6}).propensity[0] ==
          Approx(mean(data.s) / 0.6));
  }
  CHECK(mean(predicted("method: enhanced_naive", data, {.prevalence = 0.6}).p_positive) ==
        Approx(0.6));
  for (const std::string name : {"cluster", "bagging"}) {
    CHECK_THROWS_WITH(predicted("method: " + name, data, {.prevalence = 0.6}),
                      Contains("cannot use a known prevalence"));
  }
}

TEST_CASE("with 5 labeled rows of 400, a baseline fits or gives the counts") {
  const auto data = five_labeled();
  for (const std::string name :
       {"tice", "cluster", "bbe", "elkan_noto", "nnpu", "bagging", "enhanced_naive"}) {
    CAPTURE(name);
    const Column y = predicted("method: " + name, data).p_positive;
    CHECK(mean_difference(y, Column(400), data.s) > 0.25);
  }
  CHECK_THAT(fitted("cluster", data.x, data.s)->warnings().at(0), Contains("the 5 labeled rows"));
  CHECK_THROWS_WITH(fitted("{use: cluster, clusters: 3}", data.x, data.s),
                    Contains("the 5 labeled rows do not fall into 3 clusters"));
}

TEST_CASE("an unworkable hold-out share is refused, with one that works") {
  const auto data = five_labeled();
  const auto fit = [&](const std::string& share) {
    return fitted("{use: elkan_noto, hold_out: " + share + "}", data.x, data.s);
  };
  CHECK_THROWS_AS(fit("0.05"), InputError);
  CHECK_THROWS_WITH(fit("0.05"),
                    Contains("hold_out of 0.05 takes none of the 5") && Catch::EndsWith("try 0.2"));
  CHECK_THROWS_WITH(fit("0.95"), Contains("takes all of the 5") && Catch::EndsWith("try 0.5"));
  CHECK_NOTHROW(fit("0.2"));
  CHECK_NOTHROW(fit("0.5"));
}

TEST_CASE("features that say nothing are flagged") {
  auto data = constant_labels(400, half_plane);
  std::ranges::fill(data.x.values, 0);
  for (const char* name : {"tice", "bbe", "enhanced_naive"}) {
    CHECK_THAT(fitted(name, data.x, data.s)->warnings().at(0), Contains("every row is"));
  }
}

TEST_CASE("nnpu recovers the class posterior, and holds the negative risk at zero") {
  const auto data = constant_labels(40'000, overlapping);
  const Column y = predicted("method: nnpu", data, {.label_frequency = 0.3}).p_positive;
  CHECK(mean_difference(y, data.true_y) < 0.015);

  const auto wide = simulate(200, 40, overlapping, [](auto) { return 0.4; });
  const Column fit = predicted("method: nnpu", wide, {.prevalence = 0.5}).p_positive;
  double negative_risk = 0;
  for (std::size_t i = 0; i < fit.size(); ++i) {
    negative_risk -= (1 - wide.s[i] * 0.5 / mean(wide.s)) * std::log(1 - fit[i]);
  }
  CHECK(negative_risk == Approx(0).margin(0.1));
}

TEST_CASE("enhanced_naive keeps the naive slopes, and no threshold beats its own") {
  const auto& data = reference();
  const auto learner = fitted("enhanced_naive", data.x, data.s);
  const Column y = classes(*learner, data.x);
  Column expected = data.expected.at("logistic");
  for (double& h : expected) {
    h = sigmoid(std::log(h / (1 - h)) + result(*learner, "intercept_shift"));
  }
  CHECK(max_difference(y, expected) < 1e-4);

  const auto criterion = [&](double threshold) {
    double called = 0;
    double recalled = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      called += y[i] >= threshold ? 1 : 0;
      recalled += y[i] >= threshold ? data.s[i] : 0;
    }
    return recalled * recalled / called;
  };
  CHECK(criterion(0.5) == criterion(std::ranges::max(y, {}, criterion)));
}

TEST_CASE("bagging approaches the balanced classifier of labeled against unlabeled rows") {
  const auto data = constant_labels(5000, overlapping);
  Column balanced = data.s;
  for (double& weight : balanced) weight = weight == 1 ? 1 : mean(data.s) / (1 - mean(data.s));
  const Column expected = scores(*fitted("logistic", data.x, data.s, balanced), data.x);
  const auto error = [&](const char* learner) {
    return mean_difference(classes(*fitted(learner, data.x, data.s), data.x), expected);
  };
  CHECK(error("bagging") < 0.005);
  CHECK(error("bagging") < error("{use: bagging, bags: 1}"));
}

TEST_CASE("out-of-bag scores spare the rows drawn, and fall back where there are none") {
  // With more columns than rows, a classifier pushes down every unlabeled row that it sees.
  const auto wide = simulate(120, 200, half_plane, [](auto) { return 0.7; });
  const auto scored = [&](const std::string& settings) {
    auto pipeline = method("learner: {use: bagging, " + settings + "}");
    pipeline.fit(wide.x.view(), {.labels = wide.s});
    return reloaded(pipeline).predict(wide.x.view()).p_positive;
  };
  CHECK(mean(scored("out_of_bag: true")) > mean(scored("out_of_bag: false")) + 0.05);
  CHECK(scored("bags: 1, out_of_bag: true") == scored("bags: 1"));
}

TEST_CASE("a row of weight zero changes no baseline") {
  const auto data = two_groups(900, 1);
  Column weight(900, 1);
  std::vector<std::int64_t> kept;
  for (int i = 0; i < 900; ++i) i % 4 == 0 ? void(weight[i] = 0) : kept.push_back(i);
  const auto fewer = runtime::select_rows(data.x.view(), kept);
  for (const std::string name :
       {"tice", "cluster", "bbe", "elkan_noto", "nnpu", "bagging", "enhanced_naive"}) {
    CAPTURE(name);
    auto dropped = method("method: " + name);
    dropped.fit(fewer.view(), {.labels = runtime::select_rows(data.s, kept)});
    CHECK(max_difference(predicted("method: " + name, data, {.weights = weight}).p_positive,
                         dropped.predict(data.x.view()).p_positive) < 1e-4);
  }
}
