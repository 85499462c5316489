// Columns that follow from the label, and real predictors that must not be taken for them.
#include <nlohmann/json.hpp>
#include <random>

#include "support/catch.hpp"
#include "tables/tables.hpp"

using namespace propense;
using namespace propense::testing;
using Catch::Contains;

namespace {

// The first 240 of 2,000 rows are labeled.
constexpr int leaky_rows = 2000;
constexpr int leaky_labeled = 240;

template <class Cell>
std::string table_with(const Cell& cell, int found_every = leaky_rows + 1) {
  std::string text = "s,noise,c\n";
  for (int i = 0; i < leaky_rows; ++i) {
    const bool was_labeled = i < leaky_labeled;
    text += fmt::format("{:d},{}.5,{}\n", was_labeled || (i + 1) % found_every == 0, i * 37 % 101,
                        cell(i, was_labeled));
  }
  return text;
}

using Cell = std::function<std::string(int, bool)>;

const std::vector<Cell> leaking_cells{
    [](int, bool s) { return s ? "5" : "2"; },
    [](int, bool s) { return s ? "yes" : ""; },
    [](int i, bool s) { return s && i % 5 < 3 ? fmt::format("{}.5", i) : ""; },
    [](int i, bool s) { return s && i % 5 < 3 ? fmt::format("{}.5", i)
                               : i % 2 == 0   ? "0"
                                              : ""; },
    [](int i, bool s) { return s ? fmt::format("2024-01-{:02}", 1 + i % 28) : ""; },
    [](int i, bool s) {
      return s && i % 2 == 0 ? fmt::format("2024-01-{:02}", 1 + i % 28) : "1900-01-01";
    },
    [](int i, bool s) { return s ? "" : fmt::format("{}.5", i % 90); },
    [](int i, bool s) { return (s ? i % 10 < 7 : i % 200 == 0) ? "1" : "0"; },
    [](int i, bool s) { return s && i % 2 == 0 ? "confirmed"
                               : i % 3 == 0    ? "open"
                                               : "closed"; },
    [](int i, bool s) { return s && i % 2 == 0 ? "2"
                               : i % 3 == 0    ? "1"
                                               : "3"; },
    [](int i, bool) { return std::to_string(1000 + 3 * i + i % 2); },
};

}  // namespace

TEST_CASE("a column that follows from being labeled is left out and named, unless it is kept") {
  const Cell& cell = leaking_cells[GENERATE(range<std::size_t>(0, leaking_cells.size()))];
  CAPTURE(cell(0, true), cell(301, false));
  // Rows that a review found get their label, and nothing else.
  const std::string text = table_with(cell, GENERATE(leaky_rows + 1, 25));
  const auto data = read(text, "label: s");
  CHECK(data.features.leaks == Texts{"c"});
  CHECK(data.features.width() == 1);
  CHECK_THAT(all(data.warnings), Contains("'c' was left out: it follows from being labeled"));
  CHECK(read(text, "label: s, keep: [C]").features.width() == 2);
}

TEST_CASE("a strong predictor stays, even if every positive is labeled") {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const std::vector<Cell> predictors{
      [&](int, bool s) { return fmt::format("{}", normal(random) + (s ? 4 : 0)); },
      [](int i, bool s) { return (s ? i % 30 > 0 : i % 30 == 0) ? "y" : "n"; },
      // On positives only, half of which are hidden.
      [](int i, bool) { return i < 2 * leaky_labeled ? "1" : "0"; },
      // No label at one site, or on recent rows.
      [](int i, bool) { return i > 1000 ? "north" : "south"; },
  };
  for (const Cell& cell : predictors)
    CHECK(read(table_with(cell), "label: s").features.leaks.empty());
}

TEST_CASE("a telling word stays where half the texts are labeled") {
  std::string text;
  for (int i = 0; i < 1000; ++i)
    text += fmt::format("{:d} {}:1\n", i < 500, i < 70 ? 9 : 1 + i % 8);
  CHECK(read(text, "label: s").features.leaks.empty());
}

TEST_CASE("a sparse column that follows from being labeled is cleared") {
  std::string text;
  for (int i = 0; i < leaky_rows; ++i) {
    const bool s = i < leaky_labeled;
    text +=
        fmt::format("{:d} 1:{} 2:{}{}\n", s, 1 + i % 7, 1 + 3 * i, s && i % 3 == 0 ? " 3:1" : "");
  }
  const auto data = read(text, "label: s");
  CHECK(data.features.leaks == Texts{"column2", "column3"});
  CHECK(std::ssize(data.features.sparse->matrix.values) == leaky_rows);
  CHECK(read(text, "label: s, keep: [column3]").features.leaks == Texts{"column2"});
}

TEST_CASE("a stored model keeps the columns that it had, and no others") {
  const std::string leaky = table_with(leaking_cells[0]);
  const std::string sound = table_with([](int i, bool) { return std::to_string(i % 3); });
  const auto width_after = [](const std::string& then, const char* keys, const std::string& now) {
    auto spec = file_of(now, "label: s");
    spec.earlier = std::make_shared<tables::Encoder>(
        tables::Encoder::from_json(fitted(read(then, keys).features).to_json()));
    return tables::read_dataset(spec, one_thread()).features.width();
  };
  CHECK(width_after(sound, "label: s", leaky) == 2);
  CHECK(width_after(leaky, "label: s", sound) == 1);
}

TEST_CASE("the coordinates of an embedding keep their scale, and other columns do not") {
  constexpr int width = 128;
  const auto deviation_of_first = [](double unit) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal(0, unit / std::sqrt(width));
    std::string text = "age";
    for (int j = 0; j < width; ++j) text += fmt::format(",e{}", j);
    for (int i = 0; i < 200; ++i) {
      text += fmt::format("\n{}", 20 + i % 50);
      for (int j = 0; j < width; ++j) text += fmt::format(",{}", normal(random));
    }
    const auto encoder = fitted(read(text).features);
    CHECK(encoder.sources()[0].deviation == Approx(14.43).margin(0.01));
    return encoder.sources()[1].deviation;
  };
  CHECK(deviation_of_first(1) == 1);
  CHECK(deviation_of_first(0.1) == Approx(0.1 / std::sqrt(width)).epsilon(0.2));
  CHECK(deviation_of_first(100) == Approx(100 / std::sqrt(width)).epsilon(0.2));
}
