// km and dedpul, which estimate the positive share of the unlabeled rows.
#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

double half_plane(std::span<const double> x) { return x[0] > 0 ? 1 : 0; }
double overlapping(std::span<const double> x) { return sigmoid(3 * x[0] - 1.5 * x[1]); }

Simulation constant_labels(std::int64_t rows, const RowFunction& y, double c = 0.3,
                           std::uint64_t seed = 1) {
  return simulate(
      rows, 3, y, [c](auto) { return c; }, seed);
}

double label_frequency(std::string_view estimator, const runtime::Matrix& x, const Column& s,
                       const Column& weight = {}) {
  return result(*fitted(estimator, x, s, weight), "label_frequency");
}

}  // namespace

TEST_CASE("km agrees with an exact solution of its quadratic programs") {
  // From the same rule with SciPy's nnls as the solver, on the first 300 reference rows.
  const auto rows = runtime::all_rows(300);
  const auto x = runtime::select_rows(reference().x.view(), rows);
  const Column s = runtime::select_rows(reference().s, rows);
  const auto km2 = fitted("km", x, s);
  CHECK(result(*km2, "width") == Approx(2.568893).epsilon(1e-3));
  CHECK(result(*km2, "label_frequency") == Approx(0.5905644));
  CHECK(label_frequency("{use: km, threshold: km1}", x, s) == Approx(0.5122873));
}

TEST_CASE("km recovers the label frequency, also from a sample of the rows") {
  const double c = GENERATE(0.3, 0.7);
  const auto data = constant_labels(5000, half_plane, c);
  CHECK(label_frequency("km", data.x, data.s) == Approx(c).margin(0.05));
}

TEST_CASE("dedpul recovers the label frequency and the class posterior, better from more rows") {
  const auto errors = [](std::int64_t rows) {
    Column of_c;
    Column of_y;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
      const auto data = constant_labels(rows, overlapping, 0.3, seed);
      const auto model = fitted("dedpul", data.x, data.s);
      of_c.push_back(std::abs(result(*model, "label_frequency") - 0.3));
      of_y.push_back(
          mean_difference(model->predict(PROPENSE_OUTPUT_CLASS, data.x.view()), data.true_y));
    }
    return std::pair(mean(of_c), mean(of_y));
  };
  const auto [c_error, y_error] = errors(40'000);
  CHECK(c_error < 0.01);
  CHECK(y_error < 0.025);
  CHECK(y_error < errors(500).second / 2);
}

TEST_CASE("dedpul recovers the label frequency from a column of two values") {
  auto data = simulate(5000, 1, half_plane, [](auto) { return 0.3; });
  data.x.values = data.y;
  CHECK(label_frequency("dedpul", data.x, data.s) == Approx(0.3).margin(0.02));
}

TEST_CASE("dedpul meets a known prevalence") {
  const auto data = constant_labels(3000, overlapping);
  for (const double prevalence : {0.3, 0.5, 0.7}) {
    auto pipeline = method("method: dedpul");
    pipeline.fit(data.x.view(), {.labels = data.s, .prevalence = prevalence});
    CHECK(mean(pipeline.predict(data.x.view()).p_positive) == Approx(prevalence).margin(0.02));
  }
}

TEST_CASE("km and dedpul flag features that say nothing") {
  auto data = constant_labels(400, half_plane);
  std::ranges::fill(data.x.values, 0);
  for (const char* name : {"km", "dedpul"}) {
    CAPTURE(name);
    const auto model = fitted(name, data.x, data.s);
    REQUIRE(model->warnings().size() == 1);
    CHECK_THAT(model->warnings()[0], Contains("every row is taken to be positive"));
    CHECK(result(*model, "label_frequency") == Approx(mean(data.s)).epsilon(0.01));
  }
}

TEST_CASE("km counts a weight as repeated rows") {
  const auto data = constant_labels(200, half_plane);
  Column weight;
  std::vector<std::int64_t> copies;
  for (std::int64_t row = 0; row < data.x.rows; ++row) {
    const int count = data.y[row] == 0 ? 3 : static_cast<int>(row % 3);
    weight.push_back(count);
    copies.insert(copies.end(), count, row);
  }
  CHECK(label_frequency("km", data.x, data.s, weight) ==
        Approx(label_frequency("km", runtime::select_rows(data.x.view(), copies),
                               runtime::select_rows(data.s, copies))));
}
