// Label generators and samplers against their formulas, and the simulate command.
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;
using runtime::Matrix;

namespace {

runtime::Products generated(const std::string& yaml, const Matrix& x, const Column& y,
                            std::uint64_t seed = 0, int threads = 2) {
  const auto view = x.view();
  return component(yaml, seed, threads)->generate(runtime::fit_input(view, y));
}

Column propensity(const std::string& yaml, const Matrix& x, const Column& y,
                  std::uint64_t seed = 0) {
  return generated(yaml, x, y, seed).at(PROPENSE_PRODUCT_PROPENSITY).values;
}

Matrix matrix(std::int64_t columns, const Column& values) {
  return {std::ssize(values) / columns, columns, values, {}, {}};
}

Simulation overlapping(std::int64_t rows, std::int64_t columns = 2) {
  return simulate(
      rows, columns, [](auto x) { return sigmoid(3 * x[0]); }, [](auto) { return 1.0; });
}

}  // namespace

TEST_CASE("logistic_bias standardises, and does not count a constant column") {
  // Both varying columns standardise to -1 and 1.
  const Matrix x = matrix(3, {0, 7, 10, 0, 7, 30, 4, 7, 10, 4, 7, 30});
  const double edge = 0.8 * 2 / std::numbers::sqrt2;
  CHECK(max_difference(propensity("{use: logistic_bias, g: 0.8}", x, Column(4, 1)),
                       {sigmoid(-edge), 0.5, 0.5, sigmoid(edge)}) < 1e-12);
}

TEST_CASE("product is the geometric mean of the first columns, rescaled") {
  const Matrix x = matrix(3, {0, 10, 5, 1, 30, 5, 4, 20, 5});
  const Column y(3, 1);
  CHECK(max_difference(propensity("{use: product, k: 2}", x, y),
                       {0.2, std::sqrt(0.3 * 0.6), std::sqrt(0.6 * 0.4)}) < 1e-12);
  CHECK(propensity("{use: product, low: 0.1, high: 0.9}", x, y)[0] ==
        Approx(std::cbrt(0.1 * 0.1 * 0.5)));
}

TEST_CASE("arbitrary gives each shell around the positives' mean one chance") {
  const auto data = overlapping(3000);
  const Column e = propensity("arbitrary", data.x, data.y);
  std::array<double, 2> centre{};
  for (std::size_t i = 0; i < 2 * e.size(); ++i) {
    centre[i % 2] += data.y[i / 2] * data.x.values[i] / (mean(data.y) * 3000);
  }
  std::map<double, double> by_distance;
  for (std::size_t i = 0; i < e.size(); ++i) {
    by_distance[std::hypot(data.x.values[2 * i] - centre[0],
                           data.x.values[2 * i + 1] - centre[1])] = e[i];
  }
  Column shells;
  for (const auto& [distance, chance] : by_distance) {
    if (shells.empty() || shells.back() != chance) shells.push_back(chance);
  }
  CHECK(shells.size() == 20);
  CHECK(std::ranges::min(shells) >= 0.1);
  CHECK(std::ranges::max(shells) <= 0.9);
  CHECK(std::ranges::max(shells) - std::ranges::min(shells) > 0.5);
  CHECK(propensity("arbitrary", data.x, data.y, 1) != e);
}

TEST_CASE("monotone is a power of the class posterior") {
  const auto data = overlapping(5000);
  const double power = GENERATE(0.5, 2.0);
  Column expected = data.true_y;
  for (double& y : expected) y = 0.6 * std::pow(y, power);
  const std::string yaml = "{use: monotone, k: 0.6, power: " + std::to_string(power) + "}";
  CHECK(mean_difference(propensity(yaml, data.x, data.y), expected) < 0.01);
}

TEST_CASE("a biased generator meets its label frequency, and keeps its bias") {
  const std::string name = GENERATE("logistic_bias", "product", "arbitrary", "scaled", "monotone");
  const double c = GENERATE(0.1, 0.9, 1.0);
  CAPTURE(name, c);
  const auto data = overlapping(1000);
  const Column untold = propensity(name, data.x, data.y);
  const Column e = propensity("{use: " + name + ", c: " + std::to_string(c) + "}", data.x, data.y);
  CHECK(mean_difference(e, Column(e.size(), 0), data.y) == Approx(c).margin(1e-6));
  // One factor, on the odds or on the chances, sets all rows apart from the formula's.
  const auto scale = [&](double p) { return name == "logistic_bias" ? p / (1 - p) : p; };
  Column factors;
  for (std::size_t i = 0; i < e.size(); ++i) {
    if (e[i] < 1) factors.push_back(scale(e[i]) / scale(untold[i]));
  }
  if (c < 1) CHECK(std::ranges::min(factors) == Approx(std::ranges::max(factors)));
}

TEST_CASE("a label frequency that is out of reach, or fixed twice, is refused") {
  const Matrix x = matrix(1, {0, 1, 2, 3});
  CHECK_THROWS_WITH(propensity("{use: product, low: 0, c: 0.9}", x, Column(4, 1)),
                    Contains("1 of the 4 positives have no chance"));
  CHECK_THROWS_WITH(propensity("{use: scaled, k: 0.5, c: 0.3}", x, {0, 1, 0, 1}),
                    Contains("k or c, not both"));
  const auto capped = component("{use: product, low: 0, c: 0.7}");
  const auto view = x.view();
  capped->generate(runtime::fit_input(view, Column(4, 1)));
  CHECK_THAT(capped->warnings().at(0), Contains("2 of the 4 positives are labeled for certain"));
}

TEST_CASE("every generator labels at its stated rate, on wide, sparse and constant columns") {
  const std::string name =
      GENERATE("constant", "logistic_bias", "product", "arbitrary", "scaled", "monotone");
  CAPTURE(name);
  auto data = overlapping(1500, 200);
  for (std::int64_t i = 0; i < data.x.rows; ++i) data.x.values[i * 200 + 1] = 3;
  const auto products = generated(name, data.x, data.y);
  const Column& e = products.at(PROPENSE_PRODUCT_PROPENSITY).values;
  const double expected = std::inner_product(e.begin(), e.end(), data.y.begin(), 0.0);
  const double labeled = 1500 * mean(products.at(PROPENSE_PRODUCT_LABELS).values);
  CHECK(std::abs(labeled - expected) < 3 * std::sqrt(expected));
  CHECK(mean_difference(propensity(name, sparse_copy(data.x), data.y), e) < 1e-5);
}

TEST_CASE("artif draws classes from its link") {
  const std::string link = GENERATE("logistic", "cauchy");
  const auto sample =
      generated("{use: artif, rows: 40000, columns: 4, link: " + link + "}", {}, {});
  const Column& x = sample.at(PROPENSE_PRODUCT_FEATURES).values;
  const Column& y = sample.at(PROPENSE_PRODUCT_CLASSES).values;
  CHECK(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / 160000 == Approx(1).margin(0.02));
  // Past 2 the two links differ by 0.05.
  Column drawn;
  Column expected;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double score = std::reduce(&x[4 * i], &x[4 * i] + 4);
    if (score < 2) continue;
    drawn.push_back(y[i]);
    expected.push_back(link == "cauchy" ? 0.5 + std::atan(score) / std::numbers::pi
                                        : sigmoid(score));
  }
  CHECK(mean(drawn) == Approx(mean(expected)).margin(0.012));
}

TEST_CASE("borderline_smote puts rows of the other class beside the borderline ones") {
  // Only 3.1 and 3.9 have one neighbour of each class. The row at -9 has two foreign ones: noise.
  const Matrix x = matrix(1, {-9, 1, 1.5, 2, 3.1, 3.9, 5, 5.5, 6});
  const Column y{1, 0, 0, 0, 0, 1, 1, 1, 1};
  const auto sample =
      generated("{use: borderline_smote, overlap: 0.9, neighbours: 2, partners: 1}", x, y);
  const Column& at = sample.at(PROPENSE_PRODUCT_FEATURES).values;
  const Column& classes = sample.at(PROPENSE_PRODUCT_CLASSES).values;
  REQUIRE(at.size() == 90);
  CHECK(Column(at.begin(), at.begin() + 9) == x.values);
  for (std::size_t i = 9; i < at.size(); ++i) {
    CAPTURE(at[i]);
    CHECK((classes[i] == 1 ? at[i] > 2 && at[i] <= 3.1 : at[i] >= 3.9 && at[i] < 5));
  }
}

TEST_CASE("borderline_smote copes with classes far apart, and ignores the thread count") {
  auto data = overlapping(700);
  for (std::size_t i = 0; i < data.y.size(); ++i) data.x.values[2 * i] += 100 * data.y[i];
  const auto sampler = component("borderline_smote");
  const auto view = data.x.view();
  const Matrix x =
      sampler->generate(runtime::fit_input(view, data.y)).at(PROPENSE_PRODUCT_FEATURES);
  CHECK(x.rows == 1000);
  CHECK_THAT(sampler->warnings().at(0), Contains("no row is borderline"));
  CHECK(generated("borderline_smote", data.x, data.y, 0, 1).at(PROPENSE_PRODUCT_FEATURES).values ==
        x.values);
}

TEST_CASE("simulate copies the table, and adds the labels that a pipeline would make") {
  const Scratch folder;
  const auto input = columns_of(folder.read(folder.write("data.csv", patients_csv(300)).string()));
  const std::string simulate =
      "propense simulate --truth y --id id --ignore diagnosed --labels product --seed 4 ";
  const std::string text = succeed(folder, simulate + "data.csv");
  const auto output = columns_of(text);
  for (const auto& [name, cells] : input) CHECK(output.at(name) == cells);
  CHECK(output.size() == input.size() + 2);
  const Column e = numbers_of(output.at("true_propensity"));
  CHECK((std::ranges::min(e) >= 0.2 && std::ranges::max(e) <= 0.6));
  CHECK(succeed(folder, simulate + "- < <(cat data.csv)") == text);

  folder.write("job.yaml",
               "{seed: 4, labels: product, method: naive, report: false,\n"
               " data: {file: data.csv, truth: y, id: id, ignore: diagnosed}}");
  succeed(folder, "propense run job.yaml");
  CHECK(columns_of(folder.read("propense-out/scores.csv")).at("labeled") == output.at("s"));

  CHECK_THAT(shell(folder, simulate + "data.csv --out data.csv").err,
             Contains("overwrite an input"));
  succeed(folder, simulate + "data.csv --out labeled.csv");
  CHECK_THAT(shell(folder, simulate + "labeled.csv").err, Contains("already has a column 's'"));
}

TEST_CASE("simulate keeps LIBSVM sparse, and refuses to label nothing") {
  const Scratch folder;
  folder.write("data.svm", "+1 1:0.5 3:2\n-1 2:1\n+1 3:1\n");
  const std::string simulate =
      "propense simulate data.svm --truth y --labels constant --set labels.c=";
  CHECK(succeed(folder, simulate + "1") ==
        "1 1:0.5 3:2 # truth=+1 true_propensity=1\n0 2:1 # truth=-1 true_propensity=1\n"
        "1 3:1 # truth=+1 true_propensity=1\n");
  const Outcome none = shell(folder, simulate + "1e-9");
  CHECK(none.status == 2);
  CHECK(none.out.empty());
  CHECK_THAT(none.err, Contains("labeled none of the 2 positive rows"));
}
