// Whole fits to tables with wild values and with text.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "propense/random.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

// `cell` may replace the first column's value in some rows.
std::string table_with(const std::function<double(int row, double value)>& cell) {
  const auto data = simulate(
      2000, 3, [](auto x) { return sigmoid(4 * x[0] - 2 * x[1] - 2); }, [](auto) { return 0.4; });
  std::string csv = "a,b,c,s,y\n";
  for (int i = 0; i < 2000; ++i) {
    const double* x = &data.x.values[3UL * i];
    csv += fmt::format("{},{},{},{},{}\n", cell(i, x[0]), x[1], x[2], data.s[i], data.y[i]);
  }
  return csv;
}

std::string notes_table(int rows, std::uint64_t seed) {
  Random random(seed);
  std::string csv = "note,age,s,y\n";
  for (int row = 0; row < rows; ++row) {
    const bool is_positive = random.bernoulli(0.3);
    for (int k = 0; k < 12; ++k) csv += fmt::format("w{} ", random.below(1 + random.below(900)));
    csv += is_positive ? (random.bernoulli(0.5) ? "Wheezing." : "Coughing!") : "fine";
    csv += fmt::format(",{},{:d},{:d}\n", 20 + random.below(60),
                       is_positive && random.bernoulli(0.5), is_positive);
  }
  return csv;
}

}  // namespace

TEST_CASE("wild values and heavy skew leave the default's answer as it was") {
  const Workplace here;
  const auto fit = [&](const std::function<double(int, double)>& cell) {
    here.write("t.csv", table_with(cell));
    const auto summary = here.run("propense fit t.csv --label s --truth y --no-report");
    return std::pair<double, double>(summary["prevalence"]["estimate"],
                                     summary["truth"]["hidden_auc"]);
  };
  const auto [prevalence, area] = fit([](int, double value) { return value; });
  for (const auto& [changed_prevalence, changed_area] :
       {fit([](int row, double value) { return row == 7 ? 999'999'999 : value; }),
        fit([](int row, double value) { return row % 100 == 0 ? -3.4e38 : value; }),
        fit([](int, double value) { return std::exp(3 * value); })}) {
    CHECK(changed_prevalence == Approx(prevalence).margin(0.02));
    CHECK(changed_area > area - 0.01);
  }
}

TEST_CASE("a column of text is learned from, gives reasons, and scores a new table") {
  const Workplace here;
  here.write("notes.csv", notes_table(1500, 1));
  here.write("new.csv", notes_table(300, 2));
  CHECK_THAT(shell(here, "propense inspect notes.csv --label s").err, Catch::Contains("--text"));
  const auto summary = here.run("propense fit notes.csv --label s --truth y --text note");
  CHECK(summary["truth"]["hidden_auc"] > 0.99);
  CHECK(summary["prevalence"]["estimate"].get<double>() == Approx(0.3).margin(0.05));
  const std::string reason = columns_of(here.read("propense-out/hidden.csv")).at("reason_1")[0];
  CHECK_THAT(reason, Catch::Matches("note has '(wheezing|coughing)': looks positive.*"));
  const auto later = columns_of(succeed(here, "propense predict propense-out new.csv"));
  CHECK(accuracy(numbers_of(later.at("p_positive")),
                 numbers_of(columns_of(here.read("new.csv")).at("y"))) > 0.97);
}
