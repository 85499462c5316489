// Draws of rows to check, and what their answers say, against simulations with known answers.
#include "fitting/checks.hpp"

#include <set>

#include "propense/random.hpp"
#include "review/chooser.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"
#include "truth.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

std::vector<review::Candidate> candidates_of(const Column& p_hidden,
                                             const std::vector<std::int64_t>& rows) {
  std::vector<review::Candidate> candidates;
  candidates.reserve(rows.size());
  for (const auto row : rows) candidates.push_back({row, p_hidden[row]});
  return candidates;
}

// Labels biased by the second column, and a model that takes nearly all positives to be labeled.
struct WrongModel {
  Simulation truth = simulate(2000, 2, class_posterior, biased);
  fitting::Prediction scores = prediction(half(truth.true_y), Column(2000, 0.9));
  tables::Dataset data{.rows = 2000, .facts = {.label = truth.s, .verified = Column(2000, blank)}};
  fitting::StudyDesign design{{.label = truth.s}, {}};
  std::vector<std::int64_t> unlabeled = zeros_of(truth.s);
  Notices warnings{};

  static Column half(Column values) {
    for (double& value : values) value /= 2;
    return values;
  }

  static std::vector<std::int64_t> zeros_of(const Column& values) {
    auto rows = runtime::all_rows(std::ssize(values));
    std::erase_if(rows, [&](std::int64_t row) { return values[row] != 0; });
    return rows;
  }

  // Without draws, those of the table's columns.
  fitting::Draws draws{};

  fitting::Fit fit{{}, truth.x, design, {.labels = truth.s}, {{}, {}, method("method: naive")},
                   {}, {}};
  review::Chooser chooser = review::chooser_of(fit);

  fitting::Checks checks() {
    fitting::Checks taken(data, design, draws.empty() ? fitting::draws_in(data) : draws, scores,
                          warnings);
    fit.own_scores = scores;
    taken.learn(fit, warnings);
    return taken;
  }

  // The estimate, and the ends of its interval.
  std::array<double, 3> prevalence() {
    const auto rest = checks().remainder(design);
    const auto with = [&](double remaining) {
      return mean(truth.s) + (rest.found + remaining) / 2000;
    };
    return {with(rest.estimate), with(rest.interval.low), with(rest.interval.high)};
  }
};

}  // namespace

TEST_CASE_METHOD(
    WrongModel,
    "a draw picks each row as often as it says, and doubtful rows more than hopeless ones") {
  const Column p_hidden{0, 0, 0.001, 0.01, 0.02, 0.5, 0.5, 0.99, 1, 0.1};
  const int count = GENERATE(3, 6);  // at 6, some rows are certain
  const auto goal = GENERATE(review::Goal::estimate, review::Goal::find);
  const auto candidates = candidates_of(p_hidden, runtime::all_rows(10));
  const Column weights = chooser(candidates, {goal, count});
  chooser = [&](auto, auto) -> const Column& { return weights; };
  constexpr int repeats = 4000;
  Column stated(p_hidden.size());
  Column seen(p_hidden.size());
  for (int seed = 0; seed < repeats; ++seed) {
    std::set<std::int64_t> distinct;
    for (const auto& [index, probability] :
         review::draw(candidates, {goal, count}, chooser, seed)) {
      distinct.insert(index);
      stated[index] = probability;
      seen[index] += 1.0 / repeats;
    }
    REQUIRE(std::ssize(distinct) == count);
  }
  CHECK(max_difference(stated, seen) < 0.03);
  CHECK(mean(stated) == Approx(count / 10.0));
  CHECK(stated[5] + stated[6] > 6 * stated[0]);
  CHECK(stated[0] > 0);
  CHECK(review::draw(candidates, {goal, 99}, chooser, 0).size() == p_hidden.size());
}

TEST_CASE_METHOD(WrongModel, "drawn rows give an unbiased prevalence under a wrong model") {
  constexpr int repeats = 200;
  Column errors;
  double covered = 0;
  for (int seed = 0; seed < repeats; ++seed) {
    data.facts.verified = data.facts.verified_probability = Column(data.rows, blank);
    for (const auto& [row, chance] : review::draw(candidates_of(scores.p_hidden, unlabeled),
                                                  {review::Goal::estimate, 150}, chooser, seed)) {
      data.facts.verified[row] = truth.y[row];
      data.facts.verified_probability[row] = chance;
    }
    const auto [estimate, low, high] = prevalence();
    errors.push_back(estimate - mean(truth.y));
    covered += low <= mean(truth.y) && mean(truth.y) <= high ? 1.0 / repeats : 0;
  }
  CHECK(mean(truth.y) - mean(scores.p_positive) > 0.2);
  CHECK(std::abs(mean(errors)) < 0.004);
  CHECK(covered > 0.9);
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(WrongModel, "the count holds however earlier rounds steered the draw") {
  constexpr int repeats = 100;
  Column errors;
  double covered = 0;
  for (int seed = 0; seed < repeats; ++seed) {
    const auto standing = fitting::draws_in(data)[0].standing;
    draws.clear();
    auto open = unlabeled;
    Column expected = scores.p_hidden;
    for (const auto goal :
         {review::Goal::find, review::Goal::estimate, review::Goal::find, review::Goal::estimate}) {
      const auto picks = review::draw(candidates_of(expected, open), {goal, 80}, chooser,
                                      derive_seed(seed, "round", draws.size()));
      auto& draw = draws.emplace_back(fitting::Draw{.is_in_order = true, .standing = standing});
      for (const auto& [row, chance] : picks) {
        draw.picks.push_back(
            {row, chance, truth.y[row] == 1 ? fitting::Verdict::yes : fitting::Verdict::no});
        std::erase(open, row);
      }
      expected = checks().taught;
    }
    const auto [estimate, low, high] = prevalence();
    errors.push_back(estimate - mean(truth.y));
    covered += low <= mean(truth.y) && mean(truth.y) <= high ? 1.0 / repeats : 0;
  }
  CHECK(std::abs(mean(errors)) < 0.004);
  CHECK(covered > 0.9);
}

TEST_CASE_METHOD(WrongModel, "verified rows restore the chance of being hidden") {
  for (std::size_t k = 0; k < unlabeled.size(); k += 2) {
    data.facts.verified[unlabeled[k]] = truth.y[unlabeled[k]];
  }
  const Column true_hidden = prediction(truth.true_y, truth.true_e).p_hidden;
  CHECK(mean_difference(scores.p_hidden, true_hidden) > 0.25);
  CHECK(mean_difference(checks().expected, true_hidden) < 0.04);
}

TEST_CASE_METHOD(WrongModel, "verified rows at the extremes") {
  SECTION("all are checked") {
    data.facts.verified = truth.y;
    const auto [estimate, low, high] = prevalence();
    CHECK(low == Approx(mean(truth.y)));
    CHECK(high == low);
  }
  SECTION("none is positive") {
    for (int k = 0; k < 100; ++k) data.facts.verified[unlabeled[k]] = 0;
    const auto [estimate, low, high] = prevalence();
    CHECK(low == Approx(mean(truth.s)));
    // The exact bound for 0 of 100 is 0.036.
    CHECK((high - low) / (1 - mean(truth.s)) == Approx(0.045).margin(0.015));
  }
  SECTION("only suspects are checked") {
    for (const auto row : unlabeled) {
      if (scores.p_positive[row] > 0.45) data.facts.verified[row] = truth.y[row];
    }
    CHECK_FALSE(checks().is_sample);
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].code == "no_random_sample");
  }
}
