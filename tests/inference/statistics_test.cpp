// The estimators behind the summary, against closed forms and simulations with known answers.
#include <cmath>
#include <set>

#include "inference/bias_test.hpp"
#include "inference/evaluation.hpp"
#include "inference/grouping.hpp"
#include "inference/prevalence.hpp"
#include "propense/random.hpp"
#include "statistics/intervals.hpp"
#include "statistics/metrics.hpp"
#include "statistics/order.hpp"
#include "statistics/rank.hpp"
#include "support/catch.hpp"
#include "support/samples.hpp"
#include "truth.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

TEST_CASE("tail probabilities and intervals match the tables") {
  CHECK(statistics::chi_square_tail(3.841459, 1) == Approx(0.05));
  CHECK(statistics::chi_square_tail(7, 2) == Approx(std::exp(-3.5)));
  CHECK(statistics::student_margin(Column{1, 2, blank, 3}) == Approx(4.302653));
  const auto [low, high] = statistics::wilson_interval(0.1, 0.1 * 0.9 / 10);
  CHECK(low == Approx(0.017876).margin(1e-6));
  CHECK(high == Approx(0.404150).margin(1e-6));
}

TEST_CASE("the rank leaves out columns that others explain, whatever their units") {
  // More rows than one block holds, in units that differ by a factor of a million.
  auto x = runtime::Matrix::dense(200, 4);
  for (int i = 0; i < x.rows; ++i) {
    const double z = i % 2;
    std::ranges::copy(Column{1e-6 * z, 0, 1 - z, i == 199 ? 1e-6 : 0}, x.values.begin() + 4 * i);
  }
  CHECK(statistics::rank_of(x, runtime::all_rows(3)) == 1);
  CHECK(statistics::rank_of(x, runtime::all_rows(4)) == 2);
  CHECK(statistics::rank_of(x, std::vector<std::int64_t>{1}) == 0);
}

TEST_CASE("the likelihood-ratio test counts only slopes that can be told apart") {
  // Two indicators that sum to 1, and 3 of 4 labeled under the first against 1 of 4.
  inference::Sample sample{{}, runtime::Matrix::dense(8, 2), {{1, 1, 1, 0, 1, 0, 0, 0}}};
  Column free;
  for (int i = 0; i < 8; ++i) {
    sample.x.values[2 * i + i / 4] = 1;
    free.push_back(i < 4 ? 0.75 : 0.25);
  }
  const auto test = inference::likelihood_ratio_test(
      sample, prediction(Column(8, 1), Column(8, 0.5)), prediction(Column(8, 1), free));
  CHECK(test.degrees_of_freedom == 1);
  CHECK(test.statistic == Approx(12 * std::log(1.5) + 4 * std::log(0.5)));
}

TEST_CASE("quality from true classes is exact, and from weighted labels comes close") {
  const auto exact = inference::judge(Column{0.9, 0.8, 0.7, 0.3, 0.1}, Column{1, 1, 0, 1, 1});
  CHECK(exact.accuracy == Approx(2.0 / 5));
  CHECK(exact.precision == Approx(2.0 / 3));
  CHECK(exact.recall == Approx(2.0 / 4));
  CHECK(exact.f1 == Approx(4.0 / 7));
  CHECK(exact.auc == Approx(2.0 / 4));
  CHECK(std::isnan(inference::judge(Column{0.1, 0.2}, Column{0, 1}).precision));
  CHECK(statistics::effective_size(Column{1, 3, 0}) == Approx(1.6));

  const auto data =
      simulate(30'000, 2, class_posterior, [](auto x) { return 0.2 + 0.7 * sigmoid(2 * x[0]); });
  const auto real = inference::judge(data.true_y, data.y);
  const auto weighted =
      inference::judge(data.true_y, inference::label_weights(data.s, data.true_e));
  CHECK(weighted.accuracy == Approx(real.accuracy).margin(0.015));
  CHECK(weighted.precision == Approx(real.precision).margin(0.015));
  CHECK(weighted.recall == Approx(real.recall).margin(0.015));
  CHECK(weighted.auc == Approx(real.auc).margin(0.015));
  CHECK(inference::judge(data.true_y, data.s).precision < real.precision - 0.1);
}

TEST_CASE("numbers are grouped by quartile, or by value if there are few") {
  const auto names = [](const Column& numbers) {
    const tables::Table table{.rows = std::ssize(numbers), .columns = {{.numbers = numbers}}};
    const auto grouping = inference::group_by(table, table.name(0));
    std::string all;
    for (std::int64_t row = 0; row < table.rows; ++row) {
      all += grouping.groups[grouping.group_of(row)].name + "|";
    }
    return all;
  };
  CHECK(names({8, 1, 2, 3, 4, 5, 6, 7, blank}) ==
        "7 to 8|1 to 2|1 to 2|3 to 4|3 to 4|5 to 6|5 to 6|7 to 8|(missing)|");
  CHECK(names({0, 25000, 0, 0.5}) == "0|25000|0|0.5|");
  CHECK(names({blank}) == "(missing)|");
}

TEST_CASE("a count that rests on one heavy find has the exact Poisson lower end") {
  const double weight = 300;
  CHECK(statistics::count_interval(weight, weight * weight, 1e6, weight).low ==
        Approx(-weight * std::log(0.975)));
}

TEST_CASE("order statistics are those of the sorted values, each repeated by its weight") {
  const int shape = GENERATE(range(0, 5));
  const bool is_weighted = GENERATE(false, true);
  propense::Random random(shape);
  std::vector<double> values(3000);
  std::vector<double> weights;
  std::vector<double> sorted;
  for (double& value : values) {
    const double z = random.normal();
    const std::array shapes{z, std::round(z), std::exp(100 * z), 1.7e308 * std::tanh(z),
                            5e-324 * std::round(z)};
    value = random.bernoulli(0.1) ? std::nan("") : shapes[shape];
    const std::size_t repeats = is_weighted ? random.below(4) : 1;
    if (is_weighted) weights.push_back(static_cast<double>(repeats));
    if (!std::isnan(value)) sorted.insert(sorted.end(), repeats, value);
  }
  std::ranges::sort(sorted);
  std::vector<double> positions(sorted.size());
  std::iota(positions.begin(), positions.end(), 0);
  CHECK(propense::statistics::values_at(values, weights, positions) == sorted);
}
