// Tests, ranks and tables, from outcomes that are made up.
#include "experiments/comparison.hpp"

#include <cmath>
#include <utility>

#include "experiments/page.hpp"
#include "experiments/paired_tests.hpp"
#include "experiments/results_view.hpp"
#include "experiments/table_formats.hpp"
#include "made_up.hpp"
#include "support/catch.hpp"

using namespace propense::experiments;
using Catch::Contains;

namespace {

double p_of(const Values& differences) { return signed_rank_test(differences).p_value; }

// `count` repeats that start at `first` and rise by `step`.
Values rising(int count, double first, double step = 0) {
  Values values;
  for (int i = 0; i < count; ++i) values.push_back(first + i * step);
  return values;
}

std::string words_of(const MadeUp& made) { return verdict_of(made.results().view["tables"][0]); }

}  // namespace

TEST_CASE("the signed-rank test counts sign patterns") {
  CHECK(p_of(Values{1, 2, 3, 4, 5, 6}) == Approx(2.0 / 64));
  // The negative ranks sum to 4, as do at most {}, 1, 2, 3, 4, 1 + 2 and 1 + 3.
  CHECK(p_of(Values{-1, 2, -3, 4, 5, 6, 7, 8, 0}) == Approx(2 * 7.0 / 256));
  // Ranks 1.5, 1.5, 3, 4: three patterns sum to at most 1.5.
  CHECK(p_of(Values{-1, 1, 2, 3}) == Approx(2 * 3.0 / 16));
  CHECK(p_of(Values{0, 0}) == 1);

  // A smallest difference more crosses over to the normal form, and changes little.
  Values many;
  for (int i = 1; i <= 200; ++i) many.push_back(i % 7 < 3 ? -i : i);
  const double exact = p_of(many);
  many.push_back(0.5);
  CHECK(p_of(many) == Approx(exact).epsilon(0.05));
}

TEST_CASE("the signed-rank test has Wilcoxon's critical values") {
  // The greatest rank sum that is significant at 5%, two-sided, as the tables give it.
  const auto [count, critical] = GENERATE(table<int, int>(
      {{6, 0}, {7, 2}, {8, 3}, {9, 5}, {10, 8}, {12, 13}, {15, 25}, {20, 52}, {30, 137}}));
  const auto with_sum = [n = count](int sum) {
    Values differences;
    for (int rank = n; rank > 0; --rank) {
      differences.push_back(rank <= sum ? -rank : rank);
      if (rank <= sum) sum -= rank;
    }
    return p_of(differences);
  };
  CHECK(with_sum(critical) <= 0.05);
  CHECK(with_sum(critical + 1) > 0.05);
}

TEST_CASE("equal methods get a dagger in at most 5% of experiments, however coarse the metric") {
  // Each repeat goes to one or the other by a single test row. Every way is counted.
  const int repeats = GENERATE(range(2, 11));
  int daggers = 0;
  for (unsigned wins = 0; wins < 1U << repeats; ++wins) {
    Values other;
    for (int i = 0; i < repeats; ++i) other.push_back((wins >> i & 1) != 0 ? 0.82 : 0.78);
    const MadeUp made({"a", "b"}, {{rising(repeats, 0.8), other}});
    for (const auto& entry : made.tables[0].rows[0].entries) {
      if (entry.standing == Standing::worse) ++daggers;
    }
  }
  // By the binomial law: no split until 6 to 0, and from nine repeats on also all but one.
  CHECK(daggers == (repeats < 6 ? 0 : repeats < 9 ? 2 : 2 + 2 * repeats));
}

TEST_CASE("too few repeats are no evidence, for a small gap and a large one, in every format") {
  const MadeUp made({"a", "near", "far"}, {{{0.9, 0.96}, {0.88, 0.94}, {0.1, 0.46}}});
  for (const int k : {1, 2}) {
    CHECK(made.tables[0].rows[0].entries[k].standing == Standing::too_few);
    CHECK(made.tables[0].rows[0].entries[k].p_value == 1);
  }
  CHECK_THAT(terminal_tables(made.results()),
             Contains("0.910 ± 0.030 ?  0.280 ± 0.180 ?\n") && Contains("a test needs 7 repeats"));
  CHECK_THAT(markdown_tables(made.results()),
             Contains("| 0.910 ± 0.030 ? | 0.280 ± 0.180 ? |") && Contains("no evidence yet"));
  CHECK_THAT(latex_tables(made.results()),
             Contains(R"(0.910 $\pm$ 0.030 ? & 0.280 $\pm$ 0.180 ? \\)"));
  CHECK_THAT(results_page(made.results()),
             Contains("0.910 <span>± 0.030 ?</span></td><td>0.280 <span>± 0.180 ?</span>"));
}

TEST_CASE("the number of repeats that is said to be needed is the first that can do") {
  // The least n with (pairs of methods) 2 / 2^n below 0.05.
  const auto [count, needed] = GENERATE(table<int, int>(
      {{2, 6}, {3, 7}, {4, 8}, {5, 9}, {6, 10}, {7, 10}, {8, 11}, {10, 11}, {11, 12}}));
  for (const int repeats : {1, needed - 1, needed}) {
    std::vector<Values> accuracy(count);
    for (int k = 0; k < count; ++k) accuracy[k] = rising(repeats, 0.9 - 0.05 * k);
    const MadeUp made(std::vector<std::string>(count, "m"), {accuracy});
    const auto& last = made.tables[0].rows[0].entries.back();
    CHECK(std::cmp_equal(last.needed, needed));
    CHECK(last.standing == (repeats == needed ? Standing::worse : Standing::too_few));
  }
}

TEST_CASE("a method is not called worse by a test that favours it") {
  // b is a little ahead in 19 repeats, and loses the mean in the last.
  Values b = rising(20, 0.81);
  b.back() = 0.1;
  const MadeUp made({"a", "b"}, {{rising(20, 0.8), b}});
  const auto& entries = made.tables[0].rows[0].entries;
  CHECK(entries[0].is_best());
  CHECK(entries[1].standing == Standing::undecided);
  CHECK(entries[1].p_value == 1);
}

TEST_CASE("where lower is better, the lower method wins and the higher gets the dagger") {
  MadeUp made({"high", "low"}, {{rising(6, 0.3), rising(6, 0.2)}});
  for (Cell& cell : made.cells)
    cell.outcome->values["prior_error"] = cell.outcome->values["accuracy"];
  const auto entries = compare(made.plan, made.cells).at(1).rows[0].entries;
  CHECK(entries[1].is_best());
  CHECK(entries[0].standing == Standing::worse);
  CHECK(entries[0].p_value == Approx(2.0 / 64));
}

TEST_CASE("the verdict says who won, and how sure that is") {
  const Values high = rising(8, 0.9);
  const Values low = rising(8, 0.5);
  const Values close{0.91, 0.88, 0.91, 0.88, 0.91, 0.88, 0.91, 0.88};
  CHECK(words_of({{"a", "b", "c"}, {{low, high, rising(8, 0.4)}}}) ==
        "b ranks first. It is significantly better than every other ranked method.");
  CHECK(words_of({{"a", "b", "c"}, {{low, high, close}}}) ==
        "b ranks first. It is significantly better than a. Its lead over c is not significant: it "
        "could be chance.");
  CHECK(words_of({{"a", "b"}, {{high, high}}}) ==
        "a and b tie for first place. Nothing sets them apart.");
  CHECK(words_of({{"a", "b"}, {{high, low}, {high, close}}}) ==
        "a ranks first over the 2 data sets. This is no evidence yet: there are too few data sets "
        "for any gap to be significant, which takes at least 6. By the repeats within each, it "
        "significantly beats all others on 1 of the 2.");
  CHECK(
      words_of({{"a", "b"}, {{{0.5}, {fails}}, {{0.5}, {fails}}}}) ==
      "a ranks first over the 2 data sets. b failed more often, and so ranks last without a test.");
  CHECK_THAT(words_of({{"a", "truth"}, {{low, high}}}), Contains("no winner. A ranking needs two"));
  CHECK(words_of({{"a", "b"}, {{{fails}, {fails}}}}) == "There is no winner. Every run failed.");
}

TEST_CASE("the diagram's bars join just the methods that the tests do not tell apart") {
  using Groups = std::vector<std::vector<std::size_t>>;
  // On 12 data sets b takes turns with a and with c, but a always beats c, and d is always last.
  std::vector<std::vector<Values>> accuracy(12);
  for (int k = 0; k < 12; ++k) accuracy[k] = {{0.1}, {0.7}, {k % 2 == 0 ? 0.9 : 0.6}, {0.8}};
  const MadeUp made({"d", "c", "b", "a"}, accuracy);
  const Comparison& table = made.tables[0];
  CHECK(table.ranking() == std::vector<std::size_t>{3, 2, 1, 0});
  CHECK(table.alike() == Groups{{0, 1}, {1, 2}});
  CHECK(table.overall[1].p_values[3] == Approx(6 * 2.0 / 4096));

  for (auto& row : accuracy) row[0] = {fails};
  CHECK(MadeUp({"d", "c", "b", "a"}, accuracy).tables[0].alike() == table.alike());

  // The second is always a little behind the first, while the third is now ahead and now far
  // behind.
  for (int k = 0; k < 12; ++k) accuracy[k] = {{0.8}, {0.79}, {k < 4 ? 0.95 : 0.7}};
  CHECK(MadeUp({"a", "b", "c"}, accuracy).tables[0].alike() == Groups{{0, 2}, {1, 2}});
}

TEST_CASE("Holm's adjustment steps down, and skips what was not tested") {
  const Values adjusted = holm_adjusted({0.04, 0.01, Comparison::absent, 0.03, 0.6});
  CHECK_THAT((Values{adjusted[0], adjusted[1], adjusted[3], adjusted[4]}),
             Catch::Matchers::Approx(Values{0.09, 0.04, 0.09, 0.6}));
  CHECK(std::isnan(adjusted[2]));
}

TEST_CASE("methods are ranked and tested in pairs, without the one that sees the truth") {
  const Values ones = rising(7, 1);
  const MadeUp made({"truth", "a", "b", "c"},
                    {{ones, rising(7, 0.4, 0.1), rising(7, 0.39, 0.1), rising(7, 0.9, -0.1)},
                     {ones, rising(7, 0.6), rising(7, 0.6), rising(7, 0.4)}});
  REQUIRE(made.tables.size() == 1);
  const auto& first = made.tables[0].rows[0].entries;
  CHECK(std::isnan(first[0].rank));
  CHECK(first[1].is_best());
  CHECK(first[1].standard_error == Approx(0.2 / std::sqrt(6)));
  // b trails a by little but in all seven repeats, and there are three pairs.
  CHECK(first[2].p_value == Approx(3 * 2.0 / 128));
  CHECK(first[3].standing == Standing::undecided);
  CHECK_THAT(
      markdown_tables(made.results()),
      Contains("| set0 | 1.000 ± 0.000 | **0.700 ± 0.082** | 0.690 ± 0.082 † | 0.600 ± 0.082 |") &&
          Contains("| mean | 1.000 | 0.650 | 0.645 | 0.500 |") &&
          Contains("| average rank |  | **1.25** | 1.75 ? | 3.00 ? |"));
}

TEST_CASE("failing never wins a rank, unless every method failed alike") {
  const MadeUp made({"a", "b"}, {{{0.9, fails, 0.9}, {0.5, 0.5, 0.5}},
                                 {{0.9, fails, 0.9}, {0.5, fails, 0.5}},
                                 {{fails, fails, fails}, {fails, fails, fails}}});
  const auto& rows = made.tables[0].rows;
  CHECK(rows[0].entries[0].rank == 2);
  CHECK(rows[1].entries[0].rank == 1);
  CHECK(!rows[2].entries[0].is_best());
  CHECK(made.tables[0].overall[0].rank == 1.5);
  CHECK_THAT(terminal_tables(made.results()),
             Contains("set0          0.900 ± 0.000 (1 failed)    0.500 ± 0.000 *\n") &&
                 Contains("set2          failed                      failed\n"));
}

TEST_CASE("the page counts the failures of a method that lacks the first metric too") {
  MadeUp made({"a", "b"}, {{{0.5, 0.5}, {0.6, fails}}});
  made.cells[2].outcome->values.clear();
  CHECK_THAT(results_page(made.results()), Contains("<strong>1 run failed.</strong>"));
}

TEST_CASE("names stay text in every format") {
  const std::string name = "</script><b>a|b*_\\x{%&\x1b[2J\n";
  MadeUp made({name, "plain_name"}, {{{0.5, 0.5}, {0.6, fails}}});
  made.cells.back().outcome->failure = name;
  CHECK_THAT(markdown_tables(made.results()),
             Contains(R"(| &lt;/script\>&lt;b\>a\|b\*\_\\x{%\&\\x1b\[2J\\x0a | plain_name |)") &&
                 !Contains("<"));
  CHECK_THAT(latex_tables(made.results()),
             Contains(R"(a\textbar{}b{*}\_\textbackslash{}x\{\%\&\textbackslash{}x1b{[}2J)") &&
                 !Contains("<"));
  CHECK_THAT(terminal_tables(made.results()), Contains("\\x1b[2J\\x0a") && !Contains("\x1b"));
  CHECK_THAT(results_page(made.results()),
             Contains("&lt;/script&gt;&lt;b&gt;a|b") && !Contains("<b>a|b"));
}

TEST_CASE("among very many methods each is tested against the best alone") {
  const auto among = [](std::size_t count) {
    std::vector<std::string> names;
    std::vector<Values> accuracy;
    for (std::size_t k = 0; k < count; ++k) {
      names.push_back("m" + std::to_string(k));
      accuracy.push_back(rising(20, 0.9 - 0.001 * static_cast<double>(k), 0.001));
    }
    return MadeUp(names, {accuracy, accuracy});
  };
  const MadeUp few = among(most_paired_methods);
  CHECK(few.tables[0].overall[1].p_values.size() == most_paired_methods);
  const MadeUp many = among(200);
  const auto& entries = many.tables[0].rows[0].entries;
  CHECK(entries[0].is_best());
  CHECK(entries[199].standing == Standing::worse);
  CHECK(entries[199].p_value == Approx(200 * 199 / 2.0 * std::ldexp(2.0, -20)));
  CHECK(many.tables[0].overall[1].p_values.empty());
  CHECK_THAT(results_page(many.results()), Contains("against the best alone"));
}

TEST_CASE("LaTeX is never left with more waiting tables than it can hold") {
  const MadeUp made({"a", "b"}, {{{0.5}, {0.6}}});
  const auto latex = [&](std::size_t count) {
    Results results = made.results();
    results.view["tables"] = std::vector(count, results.view["tables"][0]);
    return latex_tables(results);
  };
  CHECK_THAT(latex(16), !Contains("\\clearpage"));
  CHECK_THAT(latex(17), Contains("\\end{table}\n\n\\clearpage\n\n\\begin{table}"));
}
