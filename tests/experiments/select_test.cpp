// The choice among candidates without the truth.
#include <cmath>

#include "statistics/metrics.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

Simulation constant_labels(std::int64_t rows) {
  return simulate(
      rows, 3, [](auto x) { return sigmoid(5 * x[0] - 2 * x[1]); }, [](auto) { return 0.5; });
}

fitting::Method after_fit(const std::string& yaml, const Simulation& data,
                          std::optional<double> prevalence = {}, int threads = 2) {
  auto pipeline = method(yaml, 0, threads);
  pipeline.fit(data.x.view(), {.labels = data.s, .prevalence = prevalence});
  return pipeline;
}

double chosen_by(const fitting::Method& pipeline) {
  return std::get<double>(pipeline.results().at("chosen"));
}

Column scores_of(const fitting::Method& pipeline) {
  return std::get<Column>(pipeline.results().at("scores"));
}

}  // namespace

TEST_CASE("every criterion prefers the candidate that can learn a ring") {
  const auto data = simulate(
      1000, 2, [](auto x) { return sigmoid(6 - 4 * (x[0] * x[0] + x[1] * x[1])); },
      [](auto) { return 0.5; });
  const std::string criterion = GENERATE("likelihood", "proxy_auc", "proxy_accuracy");
  const std::string curved = "{use: elkan_noto, posterior: {use: gp, inducing: 20}}";
  const auto pipeline = after_fit("propensity: {use: select, folds: 3, criterion: " + criterion +
                                      ", candidates: [elkan_noto, " + curved + ", sar_em]}",
                                  data, mean(data.y));
  CHECK(chosen_by(pipeline) == 1);
  const Column y = pipeline.predict(data.x.view()).p_positive;
  CHECK(accuracy(y, data.y) > 0.85);
  CHECK(reloaded(pipeline).predict(data.x.view()).p_positive == y);
}

TEST_CASE("each criterion is what its formula promises under a constant propensity") {
  const auto data = constant_labels(20'000);
  const auto judged = [&](const std::string& criterion) {
    return after_fit(
        "learner: {use: select_learner, candidates: nnpu, criterion: " + criterion + "}", data,
        mean(data.y));
  };
  const auto by_accuracy = judged("proxy_accuracy");
  const Column y = by_accuracy.predict(data.x.view()).p_positive;
  CHECK(scores_of(by_accuracy)[0] == Approx(accuracy(y, data.y)).margin(0.01));

  // An unlabeled row is a positive with this chance, and then outscored half of the time.
  const double hidden = (mean(data.y) - mean(data.s)) / (1 - mean(data.s));
  CHECK(scores_of(judged("proxy_auc"))[0] ==
        Approx(hidden / 2 + (1 - hidden) * statistics::auc(y, data.y)).margin(0.01));

  Column likelihoods;
  for (std::size_t i = 0; i < y.size(); ++i) {
    likelihoods.push_back(std::log(data.s[i] == 1 ? data.true_y[i] / 2 : 1 - data.true_y[i] / 2));
  }
  CHECK(scores_of(judged("likelihood"))[0] == Approx(mean(likelihoods)).margin(0.003));
}

TEST_CASE("a candidate that memorises its rows is not chosen, on any number of threads") {
  const auto data = simulate(
      200, 100, [](auto x) { return sigmoid(3 * x[0]); }, [](auto) { return 0.5; });
  const std::string yaml =
      "learner: {use: select_learner, candidates: [{use: naive, model: {l2: 0.001}}, "
      "{use: naive, model: {l2: 100}}]}";
  const auto pipeline = after_fit(yaml, data);
  CHECK(chosen_by(pipeline) == 1);
  CHECK(scores_of(after_fit(yaml, data, {}, 1)) == scores_of(pipeline));
  // The winner is fitted to all the rows.
  CHECK(
      pipeline.predict(data.x.view()).p_positive ==
      after_fit("learner: {use: naive, model: {l2: 100}}", data).predict(data.x.view()).p_positive);
}

TEST_CASE("a candidate without a class posterior gets the learner") {
  const auto data = constant_labels(1000);
  const char* estimator = "{use: lc, posterior: logistic, out_of_sample: false}";
  const auto selected = reloaded(
      after_fit(std::string("propensity: {use: select, candidates: ") + estimator + "}", data));
  const auto alone =
      after_fit(std::string("{learner: weighted_risk, propensity: ") + estimator + "}", data);
  CHECK(selected.predict(data.x.view()).p_hidden == alone.predict(data.x.view()).p_hidden);
}

TEST_CASE("select says which candidates it leaves out, and refuses what it cannot judge") {
  auto data = constant_labels(300);
  const auto told =
      after_fit("propensity: {use: select, candidates: [two_models, elkan_noto]}", data, 0.5);
  CHECK(chosen_by(told) == 1);
  CHECK_THAT(told.warnings().at(0).text(), Contains("candidate 0 (two_models) is left out"));
  const auto refused = after_fit(
      "propensity: {use: select, candidates: [{use: elkan_noto, hold_out: 0.001}, elkan_noto]}",
      data);
  CHECK(chosen_by(refused) == 1);
  CHECK_THAT(refused.warnings().at(0).text(), Contains("is left out") && Contains("takes none of"));

  CHECK_THROWS_WITH(after_fit("propensity: {use: select, candidates: two_models}", data, 0.5),
                    Contains("no candidate remains"));
  CHECK_THROWS_WITH(after_fit("propensity: {use: select, criterion: proxy_accuracy}", data),
                    Contains("needs a known prevalence"));
  std::fill(data.s.begin(), data.s.end(), 0);
  data.s[0] = 1;
  CHECK_THROWS_WITH(after_fit("method: select", data), Contains("no fold leaves"));
}
