// Tests, ranks and tables, from outcomes that are made up.
#include "experiments/comparison.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <numbers>

#include "experiments/page.hpp"
#include "experiments/paired_tests.hpp"
#include "experiments/table_formats.hpp"

using namespace propense::experiments;
using Catch::Contains;

namespace {

using Values = std::vector<double>;
constexpr double fails = -1;

// One kind of labels, and for each data set and method the accuracy of each repeat.
struct MadeUp {
  MadeUp(const std::vector<std::string>& methods,
         const std::vector<std::vector<Values>>& accuracy) {
    plan.labels.push_back({{"made", "made"}});
    for (const auto& name : methods)
      plan.methods.push_back({.title = {name}, .sees_truth = name == "truth"});
    for (std::size_t data = 0; data < accuracy.size(); ++data) {
      plan.data.push_back({{"set" + std::to_string(data)}});
      for (std::size_t method = 0; method < methods.size(); ++method) {
        std::int64_t repeat = 0;
        for (const double value : accuracy[data][method]) {
          cells.push_back(
              {{data, 0, repeat++},
               method,
               value == fails ? Outcome{.failure = "broke"} : Outcome{{{"accuracy", value}}}});
        }
      }
    }
    tables = compare(plan, cells);
  }

  Plan plan;
  std::vector<Cell> cells;
  std::vector<Comparison> tables;
};

}  // namespace

TEST_CASE("the t-test matches its closed forms") {
  // With one degree of freedom t is Cauchy, and with two P(|T| > t) = 1 - t / sqrt(2 + t^2).
  CHECK(paired_t_test(Values{1, 3}) == Approx(1 - 2 * std::atan(2) / std::numbers::pi));
  CHECK(paired_t_test(Values{-1, -2, -3}) == Approx(1 - std::sqrt(12.0 / 14)));
  CHECK(paired_t_test(Values{0, 0, 0}) == 1);
  CHECK(std::isnan(paired_t_test(Values{1})));
}

TEST_CASE("the signed-rank test counts sign patterns") {
  CHECK(signed_rank_test(Values{1, 2, 3, 4, 5, 6}) == Approx(2.0 / 64));
  // The negative ranks sum to 4, as do at most {}, 1, 2, 3, 4, 1 + 2 and 1 + 3.
  CHECK(signed_rank_test(Values{-1, 2, -3, 4, 5, 6, 7, 8, 0}) == Approx(2 * 7.0 / 256));
  // Ranks 1.5, 1.5, 3, 4: three patterns sum to at most 1.5.
  CHECK(signed_rank_test(Values{-1, 1, 2, 3}) == Approx(2 * 3.0 / 16));
  CHECK(signed_rank_test(Values{0, 0}) == 1);

  // A smallest difference more crosses over to the normal form, and changes little.
  Values many;
  for (int i = 1; i <= 200; ++i) many.push_back(i % 7 < 3 ? -i : i);
  const double exact = signed_rank_test(many);
  many.push_back(0.5);
  CHECK(signed_rank_test(many) == Approx(exact).epsilon(0.05));
}

TEST_CASE("Holm's adjustment steps down, and skips what was not tested") {
  const Values adjusted = holm_adjusted({0.04, 0.01, Comparison::absent, 0.03, 0.6});
  CHECK_THAT((Values{adjusted[0], adjusted[1], adjusted[3], adjusted[4]}),
             Catch::Approx(Values{0.09, 0.04, 0.09, 0.6}));
  CHECK(std::isnan(adjusted[2]));
}

TEST_CASE("methods are ranked and tested in pairs, without the one that sees the truth") {
  const MadeUp made({"truth", "a", "b", "c"},
                    {{{1, 1, 1}, {0.5, 0.7, 0.9}, {0.49, 0.689, 0.891}, {0.9, 0.5, 0.4}},
                     {{1, 1, 1}, {0.6, 0.6, 0.6}, {0.6, 0.6, 0.6}, {0.3, 0.3, 0.6}}});
  REQUIRE(made.tables.size() == 1);
  const auto& first = made.tables[0].rows[0].entries;
  CHECK(std::isnan(first[0].rank));
  CHECK(first[1].is_best);
  CHECK(first[1].standard_error == Approx(0.2 / std::numbers::sqrt3));
  // b trails a by little but always: t^2 = 300, and there are three pairs.
  CHECK(first[2].p_value == Approx(3 * (1 - std::sqrt(300.0 / 302))));
  CHECK(!first[3].is_worse());
  CHECK_THAT(
      markdown_tables(made.tables, {}),
      Contains("| set0 | 1.000 ± 0.000 | **0.700 ± 0.115** | 0.690 ± 0.116 † | 0.600 ± 0.153 |") &&
          Contains("| mean | 1.000 | 0.650 | 0.645 | 0.500 |") &&
          Contains("| average rank |  | **1.25** | 1.75 | 3.00 |"));
}

TEST_CASE("failing never wins a rank, unless every method failed alike") {
  const MadeUp made({"a", "b"}, {{{0.9, fails, 0.9}, {0.5, 0.5, 0.5}},
                                 {{0.9, fails, 0.9}, {0.5, fails, 0.5}},
                                 {{fails, fails, fails}, {fails, fails, fails}}});
  const auto& rows = made.tables[0].rows;
  CHECK(rows[0].entries[0].rank == 2);
  CHECK(rows[1].entries[0].rank == 1);
  CHECK(!rows[2].entries[0].is_best);
  CHECK(made.tables[0].overall[0].rank == 1.5);
  CHECK_THAT(terminal_tables(made.tables),
             Contains("set0          0.900 ± 0.000 (1 failed)    0.500 ± 0.000 *\n") &&
                 Contains("set2          failed                      failed\n"));
}

TEST_CASE("names stay text in every format") {
  const std::string name = "</script><b>a|b*_\\x{%&\x1b[2J\n";
  const MadeUp made({name, "plain_name"}, {{{0.5}, {0.6}}});
  const std::vector notes{name};
  CHECK_THAT(markdown_tables(made.tables, notes),
             Contains(R"(| &lt;/script\>&lt;b\>a\|b\*\_\\x{%\&\\x1b\[2J\\x0a | plain_name |)") &&
                 !Contains("<"));
  CHECK_THAT(latex_tables(made.tables, notes),
             Contains(R"(a\textbar{}b{*}\_\textbackslash{}x\{\%\&\textbackslash{}x1b{[}2J)") &&
                 !Contains("<"));
  CHECK_THAT(terminal_tables(made.tables), Contains("\\x1b[2J\\x0a") && !Contains("\x1b"));
  CHECK_THAT(results_page(made.plan, made.tables, notes),
             Contains("&lt;/script&gt;&lt;b&gt;a|b") && !Contains("<b>a|b"));
}
