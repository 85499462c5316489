#include "inference/drivers.hpp"

#include "inference/probes.hpp"
#include "statistics/metrics.hpp"
#include "statistics/selection.hpp"

namespace propense::inference {
namespace {

constexpr std::size_t most_drivers = 20;
constexpr std::int64_t rows_to_probe = 150;
constexpr std::int64_t least_rows_to_probe = 10;
constexpr std::int64_t cells_to_probe = 30'000;

// Each setting is a cell, as it is and vague.
Driver::Effect widest_contrast(const std::vector<double>& means,
                               const std::vector<std::array<std::string, 2>>& settings) {
  const auto [low, high] = std::ranges::minmax_element(means);
  const auto& from = settings[low - means.begin()];
  const auto& to = settings[high - means.begin()];
  return {*high - *low, from[0], to[0], from[1], to[1]};
}

}  // namespace

std::vector<Driver> drivers(const fitting::Fit& fit, const std::vector<Grouping>& columns) {
  const tables::Table& table = fit.data.features;
  const auto affordable =
      cells_to_probe * fit.x.rows / std::max<std::int64_t>(1, std::ssize(fit.x.values));
  const auto rows = statistics::random_rows(
      fit.data.rows, std::clamp(affordable, least_rows_to_probe, rows_to_probe),
      derive_seed(fit.model.spec.seed, "drivers"));
  // The propensity means something only at positives.
  std::vector<double> weights = runtime::select_rows(fit.scores.p_positive, rows);
  for (double& weight : weights) weight += 1e-9;
  const auto origins = fit.model.encoder.origins();

  std::vector<Driver> found;
  for (const Grouping& grouping :
       std::span(columns).first(std::min(columns.size(), most_drivers))) {
    if (grouping.column < 0) continue;
    const auto cells_of = [&](std::int64_t row) {
      Entries cells = entries_of(fit.x, row);
      std::erase_if(cells,
                    [&](const auto& cell) { return origins[cell.first] != grouping.column; });
      return cells;
    };
    std::vector<std::array<std::string, 2>> settings;
    std::vector<double> classes;
    std::vector<double> propensities;
    for (const auto& [name, donor, vague_name, vague] : grouping.groups) {
      if (!donor) continue;
      const Entries given = cells_of(*donor);
      Probes probes(fit.x);
      for (const auto row : rows)
        probes.add(replaced(entries_of(fit.x, row), cells_of(row), given));
      const auto scores = probes.scores(fit.model);
      if (table.sparse) {
        settings.push_back({name, name});
      } else {
        settings.push_back(
            {cell_text(table.columns[grouping.column], *donor), vague.empty() ? "(rare)" : vague});
      }
      classes.push_back(statistics::mean(scores.p_positive));
      if (!scores.propensity.empty())
        propensities.push_back(statistics::mean(scores.propensity, weights));
    }
    if (settings.size() < 2) continue;
    found.push_back({table.name(grouping.column), widest_contrast(classes, settings)});
    if (!propensities.empty()) found.back().on_propensity = widest_contrast(propensities, settings);
  }
  return found;
}

}  // namespace propense::inference
