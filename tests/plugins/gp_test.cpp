#include <fmt/format.h>

#include <cmath>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

double evidence(const runtime::Instance& model) { return result(model, "log_marginal_likelihood"); }

Simulation ring(std::int64_t rows, std::int64_t columns = 2) {
  return simulate(
      rows, columns, [](auto x) { return sigmoid(3 - 2 * (x[0] * x[0] + x[1] * x[1])); },
      [](auto) { return 1; });
}

}  // namespace

TEST_CASE("the exact gp matches scikit-learn, dense and sparse") {
  const auto& data = reference();
  const auto x = GENERATE(false, true) ? sparse_copy(data.x) : data.x;
  const auto model = fitted("{use: gp, inducing: all, variance: 4, length_scale: 1.5}", x, data.s);
  CHECK(max_difference(scores(*model, x), data.expected.at("gp")) < 1e-3);
  CHECK(evidence(*model) == Approx(-370.7896).margin(1e-3));
}

TEST_CASE("the Matern kernels reach scikit-learn's marginal likelihood, and are saved") {
  const auto [kernel, fixed, per_feature] = GENERATE(table<std::string, double, double>(
      {{"matern32", -157.7759, -145.39}, {"matern12", -158.6648, -148.86}}));
  const auto rows = runtime::all_rows(300);
  const Reference data{runtime::select_rows(reference().x.view(), rows),
                       runtime::select_rows(reference().s, rows),
                       {}};
  const std::string exact = "{use: gp, inducing: all, kernel: " + kernel;
  CHECK(evidence(*fitted(exact + ", variance: 4, length_scale: 1.5}", data.x, data.s)) ==
        Approx(fixed).margin(1e-3));
  CHECK(evidence(*fitted(exact + ", per_feature: true}", data.x, data.s)) ==
        Approx(per_feature).margin(0.2));
  auto pipeline = method("learner: {use: naive, model: {use: gp, kernel: " + kernel + "}}");
  pipeline.fit(data.x.view(), {.labels = data.s});
  CHECK(reloaded(pipeline).predict(data.x.view()).p_positive ==
        pipeline.predict(data.x.view()).p_positive);
}

TEST_CASE("the tuned gp reaches scikit-learn's marginal likelihood") {
  const auto& data = reference();
  const auto exact = fitted("{use: gp, inducing: all}", data.x, data.s);
  CHECK(evidence(*exact) > -352.78);
  CHECK(result(*exact, "variance") == Approx(21.1).epsilon(0.05));
  CHECK(result(*exact, "length_scale") == Approx(5.09).epsilon(0.02));
  CHECK(exact->warnings().empty());

  const auto approximate = fitted("gp", data.x, data.s);
  CHECK(result(*approximate, "inducing_points") == 128);
  CHECK(evidence(*approximate) == Approx(-352.775).margin(0.1));
  CHECK(mean_difference(scores(*approximate, data.x), scores(*exact, data.x)) < 0.005);
}

TEST_CASE("inducing points approach the exact gp as they are added") {
  const auto& data = reference();
  double previous = 1;
  for (const int points : {20, 100, 500}) {
    const auto model =
        fitted(fmt::format("{{use: gp, inducing: {}, variance: 4, length_scale: 1.5}}", points),
               data.x, data.s);
    const double error = mean_difference(scores(*model, data.x), data.expected.at("gp"));
    CHECK(error < previous / 2);
    previous = error;
  }
  CHECK(previous < 1e-3);
}

TEST_CASE("a tuned gp stands at a maximum of its marginal likelihood") {
  const auto data = ring(400);
  const std::string points = GENERATE("all", "15");
  const std::string inducing = points + ", kernel: " + GENERATE("rbf", "matern32", "matern12");
  const auto at = [&](double variance, double length) {
    return evidence(*fitted(fmt::format("{{use: gp, inducing: {}, variance: {}, length_scale: {}}}",
                                        inducing, variance, length),
                            data.x, data.y));
  };
  const auto tuned = fitted("{use: gp, inducing: " + inducing + "}", data.x, data.y);
  const double variance = result(*tuned, "variance");
  const double length = result(*tuned, "length_scale");
  CHECK(at(variance, length) == Approx(evidence(*tuned)).margin(1e-3));
  for (const double factor : {0.6, 1.6}) {
    CHECK(at(variance * factor, length) < evidence(*tuned));
    CHECK(at(variance, length * factor) < evidence(*tuned));
  }
  const auto half_fixed =
      fitted("{use: gp, variance: 3, inducing: " + inducing + "}", data.x, data.y);
  CHECK(result(*half_fixed, "variance") == 3);
}

TEST_CASE("per-feature length scales find the features that matter") {
  const auto data = ring(400, 4);
  const std::string inducing = GENERATE("all", "80");
  const auto model =
      fitted("{use: gp, per_feature: true, inducing: " + inducing + "}", data.x, data.y);
  const auto lengths = std::get<Column>(model->results().at("length_scales"));
  CHECK(std::min(lengths[2], lengths[3]) > 3 * std::max(lengths[0], lengths[1]));
  CHECK(evidence(*model) >
        evidence(*fitted("{use: gp, inducing: " + inducing + "}", data.x, data.y)));
}

TEST_CASE("a gp tuned on a sample learns a ring, the same on any number of threads") {
  const auto data = ring(6000);
  const char* settings = "{use: gp, inducing: 40, tuning_rows: 1500}";
  const Column predicted = scores(*fitted(settings, data.x, data.y), data.x);
  CHECK(mean_difference(predicted, data.true_y) < 0.015);
  const auto serial = component(settings, 0, 1);
  const auto view = data.x.view();
  serial->fit(runtime::fit_input(view, data.y));
  CHECK(scores(*serial, data.x) == predicted);
}

TEST_CASE("the gp's out-of-sample scores are those of refits without the row") {
  const auto data = ring(150);
  const char* settings = "{use: gp, variance: 9, length_scale: 0.8}";
  const auto model = fitted(settings, data.x, data.y);
  const auto view = data.x.view();
  Column left_out(150);
  model->out_of_sample(runtime::fit_input(view, data.y), left_out.data());
  Column refitted;
  for (int row = 0; row < 150; ++row) {
    Column weight(150, 1);
    weight[row] = 0;
    refitted.push_back(scores(*fitted(settings, data.x, data.y, weight), data.x)[row]);
  }
  CHECK(mean_difference(left_out, refitted) <
        mean_difference(scores(*model, data.x), refitted) / 5);
}

TEST_CASE("an exact gp that would not fit in memory is refused up front") {
  const auto data = ring(300'000);
  CHECK_THROWS_WITH(
      fitted("{use: gp, inducing: all}", data.x, data.y),
      Catch::Contains("an exact GP on 300000 rows") && Catch::Contains("GB of memory"));
}
