// Wild values, long tails, sparse columns and free text.
#include <cmath>
#include <nlohmann/json.hpp>

#include <fmt/ranges.h>

#include "propense/random.hpp"
#include "support/catch.hpp"
#include "tables.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

Numbers normal_values(std::size_t count) {
  Random random(5);
  Numbers values(count);
  for (double& value : values) value = random.normal();
  return values;
}

std::string column_file(const Numbers& values) {
  return fmt::format("a\n{}\n", fmt::join(values, "\n"));
}

Numbers encoded_column(const Numbers& values, const std::string& keys = "") {
  const auto table = read(column_file(values), "numeric: [a], keep: [a], " + keys).features;
  const auto encoder = tables::Encoder::from_json(fitted(table).to_json());
  Numbers cells = encoded(encoder, table);
  for (std::size_t i = 0; i < values.size() && keys.empty(); ++i)
    REQUIRE(encoder.sources()[0].decoded(cells[i]) == Approx(values[i]).margin(1e-9));
  return cells;
}

// Between the first and the ninth decile.
double bulk_of(Numbers values) {
  std::ranges::sort(values);
  return values[values.size() * 9 / 10] - values[values.size() / 10];
}

}  // namespace

TEST_CASE("an ordinary column is only standardised") {
  Numbers values = normal_values(2000);
  SECTION("normal") {}
  SECTION("a little skewed") {
    for (double& value : values) value = std::exp(0.7 * value);
  }
  SECTION("mostly zero") {
    for (double& value : values) value = value > 1.5 ? 1000 * value : 0;
  }
  SECTION("a rare flag") {
    for (double& value : values) value = value > 2.5 ? 1 : 0;
  }
  CHECK(encoded_column(values) == encoded_column(values, "scale: standard"));
  CHECK(encoded_column(values, "scale: none") == values);
}

TEST_CASE("wild values and long tails do not flatten the rest, and keep their order") {
  Numbers values = normal_values(2000);
  SECTION("one wild cell") { values[7] = 999'999'999; }
  SECTION("a code in one row of a hundred") {
    for (std::size_t i = 0; i < values.size(); i += 100) values[i] = -3.4e38;
  }
  SECTION("a tail to either side") {
    const double side = GENERATE(1, -1);
    for (double& value : values) value = side * std::exp(3 * value);
  }
  const Numbers cells = encoded_column(values);
  CHECK(bulk_of(encoded_column(values, "scale: standard")) < 0.2);
  CHECK(bulk_of(cells) > 1.2);
  for (std::size_t i = 1; i < values.size(); ++i)
    REQUIRE((values[i] > values[i - 1]) == (cells[i] > cells[i - 1]));

  for (double& value : values) value *= 1000;
  CHECK_THAT(encoded_column(values), Catch::Matchers::Approx(cells).margin(1e-9));
}

TEST_CASE("a repeated extreme value is read as missing, unless the column is kept") {
  const auto [code, written, shift] = GENERATE(table<double, std::string, double>(
      {{-9999, "-9999", 0}, {-3.4e38, "-3.4e+38", 0}, {999, "999", 0}, {-5, "-5", 10}}));
  Numbers values = normal_values(500);
  for (double& value : values) value += shift;
  CHECK(read(column_file(values)).warnings.empty());
  for (std::size_t i = 0; i < values.size(); i += 50) values[i] = code;
  const std::string warnings = all(read(column_file(values)).warnings);
  CHECK_THAT(warnings, Contains("column 'a': " + written + ", in 10 rows, was read as a code") &&
                           Contains("data.missing: " + written));
  const std::string stated = "missing: ['" + written + "']";
  CHECK(read(column_file(values), stated).warnings.empty());
  CHECK(cells(column_file(values)) == cells(column_file(values), stated));
  CHECK(read(column_file(values), "keep: [a]").features.columns[0].numbers[0] == code);
}

TEST_CASE("the levels of a short scale are not taken for codes") {
  Numbers values(300);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::array{-1, 0, 1, 12}[i % 4];
  CHECK(read(column_file(values)).warnings.empty());
}

TEST_CASE("very sparse columns keep their proportions, unless one is in other units") {
  // Column 1 is common, column 2 is in thousands, and 100 others have two entries each.
  std::string file;
  for (int row = 0; row < 200; ++row) {
    file += fmt::format("{} {}{}{}:0.5\n", row % 2, row % 3 == 0 ? "1:0.25 " : "",
                        row % 50 == 0 ? "2:4000 " : "", 3 + row / 2);
  }
  const auto first_row = [&](const std::string& scale) {
    const auto table = read(file, "label: s, scale: " + scale).features;
    Numbers cells = encoded(fitted(table), table);
    cells.resize(3);
    return cells;
  };
  const Numbers cells = first_row("auto");
  CHECK(cells[0] == Approx(cells[2] / 2));
  CHECK(cells[1] == Approx(cells[2]).epsilon(0.02));
  const double variance = cells[0] * cells[0] * 0.335 * 0.665 + cells[1] * cells[1] * 0.02 * 0.98 +
                          100 * cells[2] * cells[2] * 0.01 * 0.99;
  CHECK(variance == Approx(1));
  CHECK(first_row("none") == Numbers{0.25, 4000, 0.5});
  CHECK(first_row("standard")[2] == Approx(1 / std::sqrt(0.01 * 0.99)));
}

TEST_CASE("a text becomes the TF-IDF of the words and pairs that two rows have") {
  const auto table =
      read("note,s\n\"Red, red FISH!\",1\nred fish,0\ncafé,0\nCAFÉ東京,1\n京,0\n,0\n",
           "label: s, text: [note]")
          .features;
  const auto encoder = tables::Encoder::from_json(fitted(table).to_json());
  CHECK(encoder.names() == Texts{"note=café", "note=fish", "note=red", "note=red fish", "note=京"});
  // Each is in two of the six rows. A term that is in one counts only in the text's length.
  const double other = (1 + std::log(7.0 / 2)) / (1 + std::log(7.0 / 3));
  const double twice = 1 + std::log(2);
  const double a = 1 / std::sqrt(2 + twice * twice + other * other);
  const double b = 1 / std::sqrt(3);
  const double c = 1 / std::sqrt(2 + 3 * other * other);
  CHECK_THAT(encoded(encoder, table),
             Catch::Matchers::Approx(Numbers{0, a, twice * a, a, 0, 0, b, b, b, 0, 1, 0, 0, 0, 0,
                                             c, 0, 0,         0, c, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0}));
  const Scored later = scored(encoder, "note\nan unheard-of fish\n");
  CHECK_THAT(later.x,
             Catch::Matchers::Approx(Numbers{0, 1 / std::sqrt(1 + 6 * other * other), 0, 0, 0}));
  CHECK(later.warnings.empty());
  CHECK_THROWS_WITH(read("a\nb\n", "text: [a], numeric: [a]"),
                    Contains("both data.text and data.numeric"));
  CHECK_THROWS_WITH(read("a\nb\n", "text: [c]"), Contains("no column 'c' for data.text"));
}
