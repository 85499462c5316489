// Derivatives against finite differences, and the mathematics of hidden factors.

#include "common/em.hpp"
#include "propense/numerics/distances.hpp"
#include "propense/numerics/linear.hpp"
#include "propense/numerics/probability.hpp"
#include "propense/numerics/quantile.hpp"
#include "propensity/joint/logistic_product.hpp"
#include "runtime/blas.hpp"
#include "runtime/host.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::common;
using namespace propense::joint;
using namespace propense::numerics;

namespace {

arma::vec uniform(arma::uword count, double low, double high, std::uint64_t seed) {
  Random random(seed);
  arma::vec values(count);
  for (double& value : values) value = random.uniform(low, high);
  return values;
}

// The reference rows with uneven weights, and a context to work on them in.
struct Problem {
  explicit Problem(bool sparse = false)
      : x(sparse ? testing::sparse_copy(testing::reference().x) : testing::reference().x) {}

  runtime::Matrix x;
  FitInput data{.x = Features(x.view()),
                .target = arma::vec(testing::reference().s),
                .weight = uniform(x.rows, 0, 2, 1)};
  std::unique_ptr<runtime::Instance> owner = testing::component("logistic");
  Context context{&runtime::host(), owner.get()};
  runtime::SerialBlas serial{};  // as in a call from the host; TSan cannot follow its threads
};

struct Differences {
  arma::vec gradient;  // of the value
  arma::mat hessian;   // of the gradient
};

Differences central_differences(const Objective& objective, const arma::vec& theta) {
  constexpr double step = 1e-5;
  Differences found{arma::vec(theta.n_elem), arma::mat(theta.n_elem, theta.n_elem)};
  for (arma::uword j = 0; j < theta.n_elem; ++j) {
    for (const double side : {-1.0, 1.0}) {
      arma::vec moved = theta;
      moved[j] += side * step;
      arma::vec gradient;
      found.gradient[j] += side * objective.evaluate(moved, gradient) / (2 * step);
      found.hessian.col(j) += side * gradient / (2 * step);
    }
  }
  return found;
}

double relative_error(const arma::mat& values, const arma::mat& expected) {
  const arma::mat difference = values - expected;
  return std::sqrt(arma::dot(difference, difference) / arma::dot(expected, expected));
}

const std::array<arma::uvec, 2> roles{arma::uvec{0, 1, 2}, arma::uvec{2, 3}};

}  // namespace

TEST_CASE("the logistic gradient and Hessian match finite differences") {
  const Problem problem(GENERATE(false, true));
  const arma::vec target = uniform(problem.x.rows, 0, 1.5, 2);
  const Objective objective =
      logistic_objective(problem.context, problem.data.x, target, problem.data.weight, {.l2 = 3});
  const arma::vec theta = uniform(5, -1, 1, 3);
  const Differences expected = central_differences(objective, theta);
  arma::vec gradient;
  objective.evaluate(theta, gradient);
  CHECK(relative_error(gradient, expected.gradient) < 1e-7);
  CHECK(relative_error(objective.curvature(), expected.hessian) < 1e-7);
}

TEST_CASE("the gradient and standard errors of a logistic product match finite differences") {
  Problem problem(GENERATE(false, true));
  if (GENERATE(false, true)) problem.data.prevalence = 0.6;
  const LogisticProduct product(problem.context, problem.data, roles, {.l2 = 3});
  const Objective objective = product.objective();
  for (const double size : {1.0, 20.0}) {
    const arma::vec theta = uniform(7, -size, size, 4);
    arma::vec gradient;
    objective.evaluate(theta, gradient);
    CAPTURE(size, problem.data.prevalence.has_value());
    CHECK(relative_error(gradient, central_differences(objective, theta).gradient) < 1e-6);
  }

  arma::mat coefficients(5, 2, arma::fill::zeros);
  REQUIRE(product.fit(coefficients, {}).stop == Stop::converged);
  const arma::mat hessian = central_differences(objective, arma::nonzeros(coefficients)).hessian;
  const arma::mat covariance = arma::inv(hessian);
  CHECK(relative_error(arma::nonzeros(product.standard_errors(coefficients)),
                       arma::sqrt(covariance.diag())) < 1e-6);
}

TEST_CASE("the E-step is Bayes' rule, and meets a known mean") {
  Problem problem;
  const arma::vec& s = problem.data.target;
  const arma::vec& weight = problem.data.weight;
  const arma::vec first = uniform(s.n_elem, 0, 1, 5);
  const arma::vec second = uniform(s.n_elem, 0, 1, 6);
  const arma::vec product = first % second;
  const auto plain = numerics::e_step(problem.context, problem.data, first, second);
  CHECK(relative_error(plain.posterior, s + (1 - s) % (first - product) / (1 - product)) < 1e-14);
  CHECK(plain.objective ==
        Approx(-arma::dot(weight, arma::log(s % product + (1 - s) % (1 - product)))));

  problem.data.prevalence = 0.9;
  const auto tilted = numerics::e_step(problem.context, problem.data, first, second);
  CHECK(weighted_mean(tilted.posterior, weight) == Approx(0.9).margin(1e-10));
  CHECK(tilted.objective > plain.objective);
}

TEST_CASE("a weighted quantile is the quantile of repeated values") {
  const double level = GENERATE(0.0, 0.13, 0.5, 0.72, 1.0);
  CHECK(weighted_quantile({5, 9, 1, 3}, {2, 0, 3, 1}, level) ==
        Approx(quantile({1, 1, 1, 3, 5, 5}, level)));
  CHECK(weighted_quantile({5, 1, 3}, {0.1, 0.1, 0.1}, level) == Approx(quantile({1, 3, 5}, level)));
}

TEST_CASE("on many correlated columns the fit ends where Newton's method does, warm or cold") {
  // Without a Hessian; with one in single precision; and with values that overflow it.
  const double scale = GENERATE(0.01, 1.0, 1e20);
  constexpr arma::uword rows = 900;
  constexpr arma::uword columns = 300;
  arma::mat x = arma::reshape(uniform(rows * columns, -1, 1, 3), rows, columns);
  x = scale * (x + 0.2 * arma::cumsum(x, 1));
  const arma::mat terms = arma::join_rows(x / scale, arma::ones(rows));
  const arma::vec ridge = arma::join_cols(arma::ones(columns) / (scale * scale), arma::zeros(1));
  const Problem problem;
  const Features features = Features::from_samples(x.t());
  REQUIRE(GramPlan(features).cost() > 10);

  LogisticFit model;
  for (const std::uint64_t seed : {4, 5}) {
    const arma::vec target = uniform(rows, 0.05, 0.95, seed);
    const arma::vec weight = uniform(rows, 0, 2, seed + 2);
    arma::vec exact(columns + 1);
    for (int step = 0; step < 8; ++step) {
      const arma::vec p = 1 / (1 + arma::exp(-terms * exact));
      const arma::mat weighted = terms.each_col() % (weight % p % (1 - p));
      exact -= arma::solve(terms.t() * weighted + arma::diagmat(ridge),
                           terms.t() * (weight % (p - target)) + ridge % exact);
    }
    CHECK(model.fit(problem.context, features, target, weight, {}).stop == Stop::converged);
    const arma::vec scores = linear_scores(problem.context, features, model.coefficients);
    CHECK(arma::abs(scores - terms * exact).max() < 1e-4);
  }
}

TEST_CASE("distances and clusters of sparse rows are those of the same rows held dense") {
  const Problem sparse(true);
  const arma::mat samples = sparse.data.x.samples(0, sparse.x.rows);
  const arma::mat distances = squared_distances_between(sparse.data.x.slice(3, 20), sparse.data.x);
  for (arma::uword i = 0; i < 20; ++i) {
    const arma::rowvec expected = arma::sum(arma::square(samples.each_col() - samples.col(3 + i)));
    CHECK(relative_error(distances.row(i), expected) < 1e-12);
  }
  Random one(1);
  Random other(1);
  CHECK(relative_error(kmeans_of_rows(sparse.context, sparse.data.x, 4, one),
                       kmeans(sparse.context, samples, 4, other)) < 1e-12);
}
