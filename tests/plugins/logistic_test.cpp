#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

Simulation linear_problem(std::int64_t rows, std::int64_t columns) {
  return simulate(
      rows, columns, [](auto x) { return sigmoid(2 * x[0] - x[1] + 0.5); }, [](auto) { return 1; });
}

const Column& slopes(const runtime::Instance& model) {
  return std::get<Column>(model.results().at("coefficients"));
}

// The gradient of the summed log loss in the slopes and then the intercept.
Column loss_gradient(const runtime::Instance& model, const runtime::Matrix& x,
                     const Column& target) {
  const Column p = scores(model, x);
  Column gradient(x.columns + 1);
  for (std::int64_t i = 0; i < x.rows; ++i) {
    runtime::for_each_entry(
        x.view(), i, [&](auto j, double value) { gradient[j] += (p[i] - target[i]) * value; });
    gradient.back() += p[i] - target[i];
  }
  return gradient;
}

}  // namespace

TEST_CASE("logistic matches scikit-learn, dense and sparse") {
  const auto& data = reference();
  const auto x = GENERATE(false, true) ? sparse_copy(data.x) : data.x;
  const auto model = fitted("logistic", x, data.s);
  CHECK(max_difference(scores(*model, x), data.expected.at("logistic")) < 1e-5);
  CHECK(std::get<std::string>(model->results().at("stopped")) == "converged");
}

TEST_CASE("logistic meets the optimality conditions at any shape") {
  using Shape = std::pair<int, int>;
  const auto [rows, columns] = GENERATE(Shape{30'000, 5}, Shape{300, 40}, Shape{40, 2500});
  const double l1 = GENERATE(0, 3);
  CAPTURE(rows, columns, l1);
  const auto data = linear_problem(rows, columns);
  const auto model = fitted("{use: logistic, l1: " + std::to_string(l1) + "}", data.x, data.y);
  const Column gradient = loss_gradient(*model, data.x, data.y);
  double violation = std::abs(gradient.back());
  int zeros = 0;
  for (int j = 0; j < columns; ++j) {
    const double beta = slopes(*model)[j];
    zeros += beta == 0 ? 1 : 0;
    violation =
        std::max(violation, beta == 0 ? std::abs(gradient[j]) - l1
                                      : std::abs(gradient[j] + beta + std::copysign(l1, beta)));
  }
  CHECK(violation < 1e-3 + 1e-7 * rows);
  if (columns > 5) CHECK((zeros > 0) == (l1 > 0));
  CHECK(model->warnings().empty());
}

TEST_CASE("logistic takes targets above 1") {
  auto data = linear_problem(2000, 3);
  for (std::size_t i = 0; i < data.y.size(); ++i) data.y[i] *= i % 2 == 0 ? 2 : 0;
  const auto model = fitted("logistic", data.x, data.y);
  const Column gradient = loss_gradient(*model, data.x, data.y);
  CHECK(gradient[0] == Approx(-slopes(*model)[0]).margin(1e-4));
  CHECK(gradient.back() == Approx(0).margin(1e-4));

  const auto runaway = fitted("logistic", data.x, Column(2000, 1.5));
  CHECK_THAT(runaway->warnings().at(0), Catch::Contains("every row is called positive"));
}

TEST_CASE("logistic reads a column-major matrix") {
  const auto& data = reference();
  Column transposed(data.x.values.size());
  for (std::size_t k = 0; k < transposed.size(); ++k)
    transposed[k % 4 * 800 + k / 4] = data.x.values[k];
  auto view = data.x.view();
  view.values = transposed.data();
  view.row_stride = 1;
  view.column_stride = 800;
  const auto model = component("logistic");
  model->fit(runtime::fit_input(view, data.s));
  CHECK(model->predict(PROPENSE_OUTPUT_TARGET, view) ==
        scores(*fitted("logistic", data.x, data.s), data.x));
}

TEST_CASE("logistic gives the same bits on any number of threads, and for a row alone") {
  const auto data = linear_problem(50'000, 7);
  const auto view = data.x.view();
  const auto serial = component("logistic", 0, 1);
  serial->fit(runtime::fit_input(view, data.y));
  const Column expected = scores(*fitted("logistic", data.x, data.y), data.x);
  CHECK(scores(*serial, data.x) == expected);
  const std::vector<std::int64_t> row{4321};
  CHECK(scores(*serial, runtime::select_rows(view, row))[0] == expected[4321]);
}

TEST_CASE("logistic warns at its iteration limit, and a warm start goes on from there") {
  const auto& data = reference();
  const auto model = fitted("{use: logistic, max_iterations: 1}", data.x, data.s);
  CHECK(model->warnings() == std::vector<std::string>{"posterior (logistic): did not converge in 1 "
                                                      "iterations; raise max_iterations"});
  const auto view = data.x.view();
  auto input = runtime::fit_input(view, data.s);
  input.warm_start = 1;
  for (int round = 0; round < 30; ++round) model->fit(input);
  CHECK(max_difference(scores(*model, data.x), data.expected.at("logistic")) < 1e-5);
  CHECK(model->warnings().empty());
}
