// What must not change a method's scores, on seeded tables.
#include <fmt/format.h>

#include "propense/random.hpp"
#include "runtime/matrix.hpp"
#include "support/catch.hpp"
#include "support/components.hpp"
#include "support/program.hpp"
#include "support/samples.hpp"

using namespace propense;
using namespace propense::testing;

namespace {

constexpr int rows = 240;

std::string as_csv(const TextColumns& table, const std::vector<std::string>& names,
                   const std::vector<std::int64_t>& order) {
  std::string csv;
  for (const auto& name : names) csv += name + (name == names.back() ? "\n" : ",");
  for (const auto row : order) {
    for (const auto& name : names) csv += table.at(name)[row] + (name == names.back() ? "\n" : ",");
  }
  return csv;
}

// In the order of the ids.
Column fitted_scores(const std::string& preset, const std::string& csv) {
  const Scratch folder;
  folder.write("data.csv", csv);
  succeed(folder, "propense fit data.csv --label diagnosed --id id --no-report --method " + preset);
  const auto output = columns_of(folder.read("propense-out/scores.csv"));
  Column scores(rows);
  for (int i = 0; i < rows; ++i) {
    scores[std::stoi(output.at("id")[i]) - 1] = std::stod(output.at("p_positive")[i]);
  }
  return scores;
}

}  // namespace

TEST_CASE("scores do not depend on units, row order or column order") {
  const std::vector<std::string> names{"id", "age", "dose", "region", "diagnosed"};
  const auto in_order = runtime::all_rows(rows);

  for (const auto& [preset, file] : engine().registry().presets()) {
    CAPTURE(preset);
    Random random(derive_seed(7, preset));
    const TextColumns table = columns_of(patients_csv(rows, random.bits()));
    const Column expected = fitted_scores(preset, as_csv(table, names, in_order));
    const auto change = [&, &name = preset](const std::string& csv) {
      return max_difference(fitted_scores(name, csv), expected);
    };

    TextColumns in_other_units = table;
    const double factor = random.uniform(100, 1000);
    for (auto& age : in_other_units.at("age"))
      age = fmt::format("{}", std::stod(age) * factor - 32);
    CHECK(change(as_csv(in_other_units, names, in_order)) < 1e-4);

    auto shuffled = in_order;
    random.shuffle(shuffled);
    // Where a method declares that an order acts as a seed does, it may matter about as much.
    const auto limit = [&, &name = preset](const char* capability) {
      if (!method("method: " + name).spec().can(capability)) return 1e-4;
      double by_seed = 0;
      for (const char* seed : {" --seed 1", " --seed 2", " --seed 3"}) {
        const Column other = fitted_scores(name + seed, as_csv(table, names, in_order));
        by_seed = std::max(by_seed, max_difference(other, expected));
      }
      return 1e-4 + 3 * by_seed;
    };
    CHECK(change(as_csv(table, names, shuffled)) < limit(PROPENSE_CAN_SAMPLES_ROWS));
    CHECK(change(as_csv(table, {names.rbegin(), names.rend()}, in_order)) <
          limit(PROPENSE_CAN_SAMPLES_COLUMNS));
  }
}
