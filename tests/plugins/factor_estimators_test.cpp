// The estimators with one model for the class and one for the propensity.
#include <algorithm>
#include <cmath>

#include "double_logistic.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/places.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using fitting::Evidence;

namespace {

const std::vector<std::string> all_five{"joint", "sar_em", "lbe", "two_models", "tm_simple"};

fitting::Prediction predicted(const std::string& yaml, const runtime::Matrix& x,
                              const Evidence& evidence, int threads = 2) {
  auto pipeline = method(yaml, 0, threads);
  pipeline.fit(x.view(), evidence);
  return pipeline.predict(x.view());
}

double distance(const fitting::Prediction& a, const fitting::Prediction& b) {
  return max_difference(a.p_positive, b.p_positive) + max_difference(a.propensity, b.propensity);
}

double distance_to_reference(const fitting::Prediction& scores, const std::string& name) {
  return std::max(max_difference(scores.p_positive, reference().expected.at(name + "_y")),
                  max_difference(scores.propensity, reference().expected.at(name + "_e")));
}

double propensity_error(const std::string& name, std::int64_t rows, std::uint64_t seed) {
  const auto data = double_logistic(rows, seed);
  const auto scores = predicted("method: " + name, data.x, {.labels = data.s});
  return mean_difference(scores.propensity, data.true_e, data.y);
}

}  // namespace

TEST_CASE("joint, sar_em and two_models match the reference outputs") {
  const auto& data = reference();
  const auto x = GENERATE(false, true) ? sparse_copy(data.x) : data.x;
  const Evidence plain{.labels = data.s};
  CHECK(distance_to_reference(predicted("method: joint", x, plain), "joint") < 1e-3);
  CHECK(distance_to_reference(predicted("method: joint", x, reference_roles()), "sar_em") < 2e-3);
  for (const std::string accelerate : {"true", "false"}) {
    CAPTURE(accelerate);
    const std::string rest = ", accelerate: " + accelerate + "}";
    CHECK(distance_to_reference(predicted("propensity: {use: sar_em" + rest, x, reference_roles()),
                                "sar_em") < 2e-3);
    const std::string paper = "propensity: {use: two_models, stop_rule: settled" + rest;
    CHECK(distance_to_reference(predicted(paper, x, plain), "two_models") < 1e-3);
  }
  CHECK(result(*estimator("joint", x, plain), "objective") == Approx(332.4478).margin(1e-4));
  for (const char* yaml : {"joint", "sar_em", "{use: lbe, tolerance: 1e-9}"}) {
    CHECK(result(*estimator(yaml, x, reference_roles()), "objective") ==
          Approx(332.6377).margin(1e-4));
  }
}

TEST_CASE("tm_simple is its formula in the reference label posterior") {
  const auto& data = reference();
  Column e;
  Column w;
  for (std::size_t i = 0; i < data.s.size(); ++i) {
    const double h = data.expected.at("logistic")[i];
    e.push_back((1 + h) / 2);
    w.push_back(data.s[i] + (1 - data.s[i]) * (1 - e[i]) / e[i] * h / (1 - h));
  }
  const auto simple = predicted("method: tm_simple", data.x, {.labels = data.s});
  CHECK(max_difference(simple.propensity, e) < 1e-5);
  CHECK(max_difference(simple.p_positive, scores(*fitted("logistic", data.x, w), data.x)) < 1e-5);
}

TEST_CASE("the likelihood methods recover the propensity, and better with more rows") {
  const std::string name = GENERATE("joint", "sar_em", "lbe");
  CAPTURE(name);
  double few = 0;
  for (const int seed : {1, 2, 3}) few += propensity_error(name, 1000, seed) / 3;
  const double many = propensity_error(name, 60'000, 4);
  CHECK(many < 0.01);
  CHECK(many < few / 3);
}

TEST_CASE("the two heuristics keep a bias, and two_models the smaller one") {
  const double iterated = propensity_error("two_models", 60'000, 4);
  const double simple = propensity_error("tm_simple", 60'000, 4);
  CHECK(iterated > 10 * propensity_error("joint", 60'000, 4));
  CHECK(iterated < simple);
}

TEST_CASE("two_models stops before it inflates the prevalence of overlapping classes") {
  const auto data = simulate(
      20'000, 3, [](auto x) { return sigmoid(2.5 * x[0] - 2); }, [](auto) { return 0.3; });
  const auto fit = [&](const char* yaml) { return fitted(yaml, data.x, data.s); };
  const auto classes = [&](const auto& model) {
    return model->predict(PROPENSE_OUTPUT_CLASS, data.x.view());
  };
  const auto bounded = fit("two_models");
  const auto settled = fit("{use: two_models, stop_rule: settled}");
  CHECK(mean(classes(settled)) > mean(data.y) + 0.1);
  CHECK(mean(classes(bounded)) == Approx(mean(data.y)).margin(0.05));
  CHECK(accuracy(classes(bounded), data.y) > accuracy(classes(settled), data.y) + 0.03);
  CHECK(std::get<std::string>(bounded->results().at("stopped")) == "prevalence bound");
  CHECK(bounded->warnings().empty());
}

TEST_CASE("two_models does not take a bias of the labels for too high a prevalence") {
  const auto data = double_logistic(20'000);
  const Evidence labels{.labels = data.s};
  CHECK(distance(predicted("method: two_models", data.x, labels),
                 predicted("propensity: {use: two_models, stop_rule: settled}", data.x, labels)) ==
        0);
}

TEST_CASE("EM never loses likelihood, whether plain, partial or accelerated") {
  const std::string start = GENERATE("{use: sar_em, accelerate: false", "{use: lbe",
                                     "{use: lbe, steps: 1", "{use: sar_em");
  Evidence evidence = reference_roles();
  if (GENERATE(false, true)) evidence.prevalence = 0.6;
  CAPTURE(start, evidence.prevalence.has_value());
  Column objectives;
  for (int rounds = 1; rounds <= 25; ++rounds) {
    const auto model = estimator(start + ", max_iterations: " + std::to_string(rounds) + "}",
                                 reference().x, evidence);
    objectives.push_back(result(*model, "objective"));
  }
  CHECK(objectives.back() < objectives.front() - 1);
  if (start == "{use: sar_em") {
    // Leaps are checked against the rounds before them, not against a run with another limit.
    CHECK(std::ranges::max(objectives) == objectives.front());
    return;
  }
  for (std::size_t k = 1; k < objectives.size(); ++k)
    CHECK(objectives[k] <= objectives[k - 1] + 1e-9);
}

TEST_CASE("acceleration ends as high as plain EM in a fraction of the rounds") {
  const auto fast = estimator("sar_em", reference().x, reference_roles());
  const auto plain =
      estimator("{use: sar_em, accelerate: false}", reference().x, reference_roles());
  CHECK(result(*fast, "objective") <= result(*plain, "objective"));
  CHECK(result(*fast, "iterations") < result(*plain, "iterations") / 2);
  CHECK(std::get<std::string>(fast->results().at("stopped")) == "converged");
  CHECK(fast->warnings().empty());
}

TEST_CASE("each model sees only the columns of its role, and an empty role is all") {
  const std::string yaml = "method: " + GENERATE(from_range(all_five));
  CAPTURE(yaml);
  const auto data = double_logistic(3000);
  const auto moved_by = [&](const Evidence& evidence, std::int64_t column) {
    auto pipeline = method(yaml);
    pipeline.fit(data.x.view(), evidence);
    auto x = data.x;
    for (std::int64_t i = 0; i < x.rows; ++i) x.values[3 * i + column] += 1;
    const auto before = pipeline.predict(data.x.view());
    const auto after = reloaded(pipeline).predict(x.view());
    return std::pair(after.p_positive != before.p_positive, after.propensity != before.propensity);
  };
  const Evidence both{.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {1, 2}};
  CHECK(moved_by(both, 0) == std::pair(true, false));
  CHECK(moved_by(both, 1) == std::pair(true, true));
  CHECK(moved_by(both, 2) == std::pair(false, true));
  CHECK(moved_by({.labels = data.s, .propensity_columns = {2}}, 0) == std::pair(true, false));
  CHECK(moved_by({.labels = data.s, .class_columns = {0}}, 2) == std::pair(false, true));
}

TEST_CASE("a weight counts as so many copies of the row") {
  const std::string yaml = "method: " + GENERATE(from_range(all_five));
  CAPTURE(yaml);
  const auto& data = reference();
  Evidence weighted = reference_roles();
  std::vector<std::int64_t> copies;
  for (std::int64_t i = 0; i < data.x.rows; ++i) {
    weighted.weights.push_back(static_cast<double>(i % 3));
    copies.insert(copies.end(), i % 3, i);
  }
  Evidence repeated = reference_roles();
  repeated.labels = runtime::select_rows(data.s, copies);
  auto pipeline = method(yaml);
  pipeline.fit(runtime::select_rows(data.x.view(), copies).view(), repeated);
  CHECK(distance(predicted(yaml, data.x, weighted), pipeline.predict(data.x.view())) < 1e-3);
}

TEST_CASE("scores survive a reload, a second fit and any number of threads") {
  const std::string yaml = "method: " + GENERATE(from_range(all_five));
  CAPTURE(yaml);
  const auto data = double_logistic(16'000);
  auto pipeline = method(yaml);
  pipeline.fit(data.x.view(), {.labels = data.y, .class_columns = {0}});
  pipeline.fit(data.x.view(), {.labels = data.s});
  CHECK(distance(reloaded(pipeline).predict(data.x.view()),
                 predicted(yaml, data.x, {.labels = data.s}, 1)) == 0);
}

TEST_CASE("a fit that meets its limit says so") {
  const std::string name = GENERATE("joint", "sar_em", "lbe", "two_models");
  const auto model =
      estimator("{use: " + name + ", max_iterations: 2}", reference().x, reference_roles());
  CHECK(result(*model, "iterations") == 2);
  CHECK(std::get<std::string>(model->results().at("stopped")) == "iteration limit");
  REQUIRE(model->warnings().size() == 1);
  CHECK_THAT(model->warnings()[0], Catch::Contains("did not converge in 2 iterations"));
}

TEST_CASE("sar_em stops early and warns where the columns outnumber the rows") {
  const auto wide = simulate(150, 200, true_class, true_propensity);
  const auto model = fitted("sar_em", wide.x, wide.s);
  REQUIRE(model->warnings().size() == 1);
  CHECK_THAT(model->warnings()[0], Catch::Contains("cannot tell the class from the propensity"));
  CHECK(result(*model, "iterations") <
        result(*fitted("{use: sar_em, tolerance: 1e-9}", wide.x, wide.s), "iterations"));
  CHECK(estimator("sar_em", wide.x, {.labels = wide.s, .prevalence = 0.5})->warnings().empty());
}

TEST_CASE("a known prevalence or label frequency is met, or else refused") {
  const auto& data = reference();
  const double labeled = mean(data.s);
  for (const std::string name : {"joint", "sar_em", "lbe"}) {
    for (const double prevalence : {labeled, 0.35, 0.7, 1.0}) {
      CAPTURE(name, prevalence);
      const auto scores =
          predicted("method: " + name, data.x, {.labels = data.s, .prevalence = prevalence});
      CHECK(mean(scores.p_positive) == Approx(prevalence).margin(1e-4));
    }
    const auto scores =
        predicted("method: " + name, data.x, {.labels = data.s, .label_frequency = 0.4});
    CHECK(labeled / mean(scores.p_positive) == Approx(0.4).margin(1e-4));
  }
  Evidence evidence = reference_roles();
  evidence.prevalence = 0.6;
  CHECK(distance(predicted("method: joint", data.x, evidence),
                 predicted("method: sar_em", data.x, evidence)) < 2e-3);
  for (const std::string name : {"two_models", "tm_simple"}) {
    CHECK_THROWS_WITH(predicted("method: " + name, data.x, evidence),
                      Catch::Contains("cannot use a known prevalence"));
  }
}

TEST_CASE("a flexible classifier finds a class that no line can") {
  const std::string name = GENERATE("sar_em", "lbe", "two_models");
  CAPTURE(name);
  const auto data = simulate(
      2000, 3, [](auto x) { return x[0] * x[1] > 0 ? 1 : 0; },
      [](auto x) { return sigmoid(x[2] + 0.5); });
  auto pipeline = method("propensity: {use: " + name + ", classifier: forest, max_iterations: 8}");
  Evidence evidence{.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {2}};
  pipeline.fit(data.x.view(), evidence);
  CHECK(accuracy(reloaded(pipeline).predict(data.x.view()).p_positive, data.y) > 0.9);

  // A flexible y can take over a constant factor of e, until the prevalence pins it down.
  if (name != "two_models") evidence.prevalence = mean(data.y);
  pipeline.fit(data.x.view(), evidence);
  CHECK(mean_difference(pipeline.predict(data.x.view()).propensity, data.true_e, data.y) < 0.1);
}

TEST_CASE("boosted trees and networks serve as children") {
  const std::string yaml =
      GENERATE("{use: sar_em, classifier: boosted, max_iterations: 4}",
               "{use: lbe, classifier: mlp, propensity: mlp, max_iterations: 4}");
  CAPTURE(yaml);
  if (yaml.find("boosted") != std::string::npos && engine().registry().find("boosted") == nullptr) {
    skip("boosted was not built");
    return;
  }
  const auto data = simulate(
      1500, 3, [](auto x) { return std::abs(x[0]) < 0.7 ? 1 : 0; },
      [](auto x) { return sigmoid(x[2] + 0.5); });
  const auto scores =
      predicted("propensity: " + yaml, data.x,
                {.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {2}});
  CHECK(accuracy(scores.p_positive, data.y) > 0.9);
  CHECK(mean_difference(scores.propensity, data.true_e, data.y) <
        mean_difference(Column(1500, mean(data.true_e)), data.true_e, data.y));
}

TEST_CASE("joint and sar_em take sparse rows that would take 32 GB as a dense matrix") {
  const std::string name = GENERATE("joint, starts: 2", "sar_em");
  const auto data = double_logistic(20'000);
  runtime::Matrix x{data.x.rows, 200'000, {}, {0}, {}};
  for (std::int64_t i = 0; i < x.rows; ++i) {
    x.values.insert(x.values.end(), &data.x.values[3 * i], &data.x.values[3 * i] + 3);
    x.column_indices.insert(x.column_indices.end(), {0, 1, x.columns - 1});
    x.row_starts.push_back(std::ssize(x.values));
  }
  const Evidence roles{
      .labels = data.s, .class_columns = {0, 1}, .propensity_columns = {1, x.columns - 1}};
  const auto scores = predicted("propensity: {use: " + name + "}", x, roles);
  CHECK(mean_difference(scores.propensity, data.true_e) < 0.02);
}
