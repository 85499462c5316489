// Correctors and choosers in a folder's review, and the draw that the host makes of any weights.
#include "review/draw.hpp"
#include "reviewer.hpp"
#include "support/catch.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

TEST_CASE_METHOD(Reviewer, "a review's corrector can be changed, and predict follows it") {
  fit("--id id --no-report --set review.chooser=likeliest");
  review("--rows 100");
  CHECK(fill(1) > 50);  // the likeliest, though the goal is to estimate
  review("--rows 100 --set review.chooser=neyman");
  CHECK(fill(2) < 50);
  review();
  const std::string by_default = read("out/scores.csv");
  review("--set review.corrector=posterior_correction --set review.corrector.model=forest");
  const std::string by_forest = read("out/scores.csv");
  CHECK(by_forest != by_default);
  review("--set review.folds=5");
  CHECK_THAT(read("out/pipeline.yaml"), Contains("forest") && Contains("neyman"));
  const std::string before = read("out/scores.csv");
  review();
  CHECK(read("out/scores.csv") == before);

  succeed(*this, "propense predict out t.csv --out again.csv");
  CHECK(columns_of(read("again.csv")).at("p_positive") == columns_of(before).at("p_positive"));

  refuses("propense review out --set review.chooser=logistic", "expected a chooser");
  refuses("propense review out --set review.choser=neyman", "chooser");
  refuses("propense review out --set review.folds=1", "review.folds");
}

TEST_CASE("whatever the weights, a draw keeps to its chances and to its budget") {
  Random random(3);
  std::vector<review::Candidate> open;
  for (std::int64_t row = 0; row < 200; ++row)
    open.push_back({.row = row, .p_hidden = random.uniform(), .cost = random.uniform(0.2, 3)});
  const double odd = GENERATE(0.0, -1.0, 5.0, 1e308, std::nan(""), HUGE_VAL);
  const int odd_rows = GENERATE(3, 150, 200);
  const review::Order order =
      GENERATE(review::Order{.count = 1}, review::Order{.count = 30}, review::Order{.budget = 60});
  const review::Chooser chooser = [&](auto candidates, auto) {
    Column weights(candidates.size(), 1);
    std::fill_n(weights.begin(), odd_rows, odd);
    return weights;
  };
  const Column stated = review::chances(open, order, chooser);
  CHECK(std::ranges::all_of(stated, [](double q) { return q > 4e-4 && q <= 1; }));

  constexpr int repeats = 1500;
  Column seen(open.size());
  int faults = 0;
  for (int seed = 0; seed < repeats; ++seed) {
    const auto picks = review::draw(open, order, chooser, seed);
    double spent = 0;
    bool has_chance = false;
    for (const auto& [row, chance] : picks) {
      seen[row] += 1.0 / repeats;
      spent += open[row].cost;
      has_chance = has_chance || chance < 1;
    }
    const bool fits =
        order.budget > 0 ? spent > 54 && spent <= 60 : std::ssize(picks) == order.count;
    faults += fits && has_chance ? 0 : 1;
  }
  CHECK(faults == 0);
  CHECK(max_difference(stated, seen) < 0.06);
}
