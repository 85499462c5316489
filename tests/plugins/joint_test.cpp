// What is particular to joint: its two readings, its errors, its penalties and its starts.
#include <algorithm>
#include <cmath>

#include "double_logistic.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using fitting::Evidence;

namespace {

Column numbers(const runtime::Instance& model, const std::string& name) {
  return std::get<Column>(model.results().at(name));
}

}  // namespace

TEST_CASE("joint gives both readings when nothing tells the factors apart") {
  const auto data = double_logistic(5000);
  const auto view = data.x.view();
  const auto model = fitted("joint", data.x, data.s);
  const auto other = fitted("{use: joint, swap: true}", data.x, data.s);
  CHECK(other->predict(PROPENSE_OUTPUT_CLASS, view) ==
        model->predict(PROPENSE_OUTPUT_PROPENSITY, view));
  CHECK(result(*model, "prevalence") == Approx(mean(data.y)).margin(0.03));
  CHECK(result(*model, "swapped_prevalence") == result(*other, "prevalence"));
  REQUIRE(model->warnings().size() == 1);
  for (const char* name : {"prevalence", "swapped_prevalence"}) {
    const double rounded = std::round(1000 * result(*model, name)) / 1000;
    CHECK_THAT(model->warnings()[0], Catch::Contains(std::to_string(rounded).substr(0, 5)));
  }

  CHECK(
      estimator("joint", data.x, {.labels = data.s, .class_columns = {0, 1}})->warnings().empty());
  CHECK_THROWS_WITH(estimator("{use: joint, swap: true}", reference().x, reference_roles()),
                    Catch::Contains("no second reading"));
}

TEST_CASE("a known prevalence settles joint's swap only if it rules one reading out") {
  const auto weak_class = [](auto x) { return sigmoid(1.5 * x[0] + 1.5); };
  const auto clear = simulate(20'000, 2, weak_class, [](auto x) { return sigmoid(3 * x[1] - 2); });
  CHECK(numbers(*fitted("joint", clear.x, clear.s), "propensity_coefficients")[0] > 1);
  const auto settled =
      estimator("joint", clear.x, {.labels = clear.s, .prevalence = mean(clear.y)});
  CHECK(numbers(*settled, "class_coefficients")[0] == Approx(1.5).margin(0.2));
  CHECK(settled->warnings().empty());

  const auto even = double_logistic(5000);  // both factors average about one half
  const auto open = estimator("joint", even.x, {.labels = even.s, .prevalence = mean(even.y)});
  CHECK(numbers(*open, "class_coefficients")[0] > 2);
  CHECK_THAT(open->warnings().at(0), Catch::Contains("fits about as well"));
}

TEST_CASE(
    "the paper's swap rule mistakes a low propensity for the class, and the default does not") {
  const auto data = simulate(
      30'000, 2, [](auto x) { return sigmoid(2 * x[0]); },
      [](auto x) { return sigmoid(0.7 * x[1] - 2); });
  const auto by_norm = fitted("{use: joint, swap_rule: l1_norm}", data.x, data.s);
  CHECK(numbers(*by_norm, "propensity_coefficients")[0] > 1.5);
  CHECK(numbers(*fitted("joint", data.x, data.s), "class_coefficients")[0] > 1.5);
}

TEST_CASE("joint's standard errors match the spread of its estimates") {
  constexpr int draws = 150;
  for (const bool is_known : {false, true}) {
    Column squares(3);
    for (int seed = 0; seed < draws; ++seed) {
      const auto data = double_logistic(3000, seed);
      Evidence evidence{.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {1, 2}};
      if (is_known) evidence.prevalence = mean(data.y);
      const auto model = estimator("{use: joint, l2: 0, starts: 1}", data.x, evidence);
      const auto z = [&](const std::string& factor, int column, double truth) {
        return (numbers(*model, factor + "_coefficients")[column] - truth) /
               numbers(*model, factor + "_standard_errors")[column];
      };
      const Column errors{z("class", 0, 2.5), z("propensity", 2, 1),
                          result(*model, "propensity_intercept") /
                              result(*model, "propensity_intercept_standard_error")};
      for (int k = 0; k < 3; ++k) squares[k] += errors[k] * errors[k] / draws;
    }
    CAPTURE(is_known);
    for (const double square : squares) CHECK(std::sqrt(square) == Approx(1).margin(0.2));
  }
}

TEST_CASE("joint's lasso drops the columns that do not matter") {
  const auto data = simulate(8000, 12, true_class, true_propensity);
  const auto model = fitted("{use: joint, l1: 40}", data.x, data.s);
  const Column beta = numbers(*model, "class_coefficients");
  const Column gamma = numbers(*model, "propensity_coefficients");
  CHECK(beta[0] > 1);
  CHECK(gamma[2] > 0.5);
  CHECK(std::count(beta.begin() + 3, beta.end(), 0) +
            std::count(gamma.begin() + 3, gamma.end(), 0) >=
        16);
  CHECK(std::get<std::string>(model->results().at("stopped")) == "converged");
}

TEST_CASE("joint with a constant propensity gives a likelihood-ratio test") {
  const auto ratio = [](const Simulation& data, double* constant) {
    const Evidence roles{.labels = data.s, .class_columns = {0, 1}, .propensity_columns = {2}};
    const auto null = estimator("{use: joint, constant_propensity: true}", data.x, roles);
    const auto full = estimator("joint", data.x, roles);
    CHECK(numbers(*null, "propensity_coefficients") == Column(3));
    CHECK(result(*full, "objective") <= result(*null, "objective"));
    *constant = sigmoid(result(*null, "propensity_intercept"));
    return 2 * (result(*full, "log_likelihood") - result(*null, "log_likelihood"));
  };
  double c = 0;
  CHECK(ratio(double_logistic(10'000), &c) > 100);
  CHECK(ratio(simulate(10'000, 3, true_class, [](auto) { return 0.3; }), &c) < 6.63);
  CHECK(c == Approx(0.3).margin(0.02));
}

TEST_CASE("more starts find a better optimum of joint where there are several") {
  int improved = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const auto data = simulate(
        300, 15, true_class, [](auto) { return 0.4; }, seed);
    const double gain = result(*fitted("{use: joint, starts: 1}", data.x, data.s), "objective") -
                        result(*fitted("joint", data.x, data.s), "objective");
    CHECK(gain > -1e-3);
    improved += gain > 0.01 ? 1 : 0;
  }
  CHECK(improved > 0);
}
