#include "inference/new_table.hpp"

#include <cmath>
#include <map>
#include <set>

#include "fitting/copies.hpp"
#include "propense/random.hpp"
#include "runtime/text.hpp"
#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

using Source = tables::Encoder::Source;

std::int64_t unseen_cells(const Source& source, const tables::Column& column) {
  if (column.kind != tables::ColumnKind::category) {
    return std::ranges::count_if(
        column.numbers, [&](double value) { return value < source.least || value > source.most; });
  }
  // Among many levels new ones are usual, and training has seen rows like those.
  constexpr std::size_t most_levels = 50;
  if (source.is_text || source.levels.empty() || source.levels.size() > most_levels) return 0;
  std::set<std::string> known;
  for (const std::string& level : source.levels) known.insert(runtime::lower_case(level));
  return std::ranges::count_if(column.codes, [&](std::int32_t code) {
    return code != tables::Column::missing_code &&
           !known.contains(runtime::lower_case(column.levels[code]));
  });
}

}  // namespace

std::vector<std::string> set_aside_unseen_columns(const tables::Encoder& encoder,
                                                  const runtime::Matrix& x, tables::Table& table) {
  std::vector<std::string> names;
  for (tables::Column& column : table.columns) {
    const auto source = std::ranges::find(encoder.sources(), column.name, &Source::name);
    if (source == encoder.sources().end() || 3 * unseen_cells(*source, column) <= table.rows)
      continue;
    names.push_back(column.name);
    column.levels = source->levels;
    if (column.kind != tables::ColumnKind::category) column.codes.clear();
    for (std::int64_t row = 0; row < table.rows; ++row) {
      const double place = Random(fitting::pattern_of(x, row) + names.size()).uniform();
      if (column.kind == tables::ColumnKind::category) {
        column.codes[row] = static_cast<std::int32_t>(place * std::ssize(column.levels));
      } else {
        // Evenly spread, with the mean and the variance of training.
        const double value = source->is_standardised
                                 ? source->decoded(std::sqrt(12.0) * (place - 0.5))
                                 : source->median;
        column.numbers[row] = std::clamp(value, source->least, source->most);
      }
    }
  }
  return names;
}

// By maximum likelihood (Saerens, Latinne and Decaestecker 2002): with a and b a row's densities in
// the two classes, over that of training, the share t maximises sum log(t a + (1 - t) b).
ShiftedPrevalence shifted_prevalence(const fitting::Model& model,
                                     std::span<const double> p_positive,
                                     std::span<const double> counts, double labeled_share) {
  const double before =
      std::clamp(model.profile ? model.profile->mean_score : model.prevalence, 1e-6, 1 - 1e-6);
  std::vector<double> slopes(p_positive.size());
  const auto slope_at = [&](double share) {
    std::ranges::transform(p_positive, slopes.begin(), [&](double p) {
      const double a = p / before;
      const double b = (1 - p) / (1 - before);
      return (a - b) / (share * a + (1 - share) * b);
    });
    return statistics::mean(slopes, counts);
  };
  statistics::Interval bracket{labeled_share, 1};
  while (bracket.high - bracket.low > 1e-7) {
    const double middle = (bracket.low + bracket.high) / 2;
    (slope_at(middle) > 0 ? bracket.low : bracket.high) = middle;
  }
  const double share = bracket.low;
  const double mean_score = statistics::mean(p_positive, counts);

  const double rows = statistics::effective_size(counts);
  slope_at(std::clamp(share, 1 / (rows + 2), 1 - 1 / (rows + 2)));
  const double of_rows = 1 / (rows * statistics::mean(statistics::product(slopes, slopes), counts));
  // Positives that training took for negatives are missed here too, as far as negatives remain.
  const double error_before = model.profile ? model.profile->prevalence_error : 0.1 * before;
  const double of_training = error_before * (1 - share) / (1 - before);
  // The correction leans on scores that are only roughly calibrated.
  const double of_scores = (share - mean_score) / 2;
  const double margin = statistics::normal_reach *
                        std::sqrt(of_rows + of_training * of_training + of_scores * of_scores);
  return {
      share, {std::max(labeled_share, share - margin), std::min(1.0, share + margin)}, mean_score};
}

std::vector<Drift> drift_of(const fitting::Model& model, const fitting::Moments& seen, double rows,
                            double prevalence) {
  // Less than these is no news, however many rows show it.
  constexpr double least_shift = 0.2;
  constexpr double least_spread = 1.5;
  constexpr double least_variance = 0.01;
  const fitting::Profile& profile = *model.profile;
  const auto& [negatives, positives] = profile.by_class;
  const auto expected = [&, &neg = negatives, &pos = positives](auto moment, std::size_t k) {
    return prevalence * (pos.*moment)[k] / (pos.weight + 1e-300) +
           (1 - prevalence) * (neg.*moment)[k] / (neg.weight + 1e-300);
  };
  // The training rows of each class count as far as the new table has that class.
  const double before = std::clamp(profile.mean_score, 1e-6, 1 - 1e-6);
  const double noise = 3.5 * std::sqrt(1 / rows + (std::pow(prevalence, 2) / before +
                                                   std::pow(1 - prevalence, 2) / (1 - before)) /
                                                      profile.rows);
  const auto origins = model.encoder.origins();
  const auto sources = model.encoder.source_names();
  const auto terms = model.encoder.names();
  std::map<std::int64_t, Drift> by_origin;
  for (std::size_t k = 0; k < profile.columns.size(); ++k) {
    const double mean = expected(&fitting::Moments::sums, k);
    const double variance =
        std::max(least_variance, expected(&fitting::Moments::squares, k) - mean * mean);
    const double now = seen.sums[k] / seen.weight;
    const double shift = (now - mean) / std::sqrt(variance);
    const auto origin = origins[profile.columns[k]];
    Drift& drift = by_origin.try_emplace(origin, Drift{sources[origin]}).first->second;
    if (std::abs(shift) > std::abs(drift.shift)) drift.shift = shift;
    if (terms[profile.columns[k]] == drift.column && !model.encoder.sparse_source()) {
      drift.spread =
          std::sqrt(std::max(least_variance, seen.squares[k] / seen.weight - now * now) / variance);
    }
    drift.drifted = std::abs(drift.shift) > least_shift + noise ||
                    std::abs(std::log(drift.spread)) > std::log(least_spread) + 2 * noise;
  }
  std::vector<Drift> all;
  all.reserve(by_origin.size());
  for (auto& [origin, drift] : by_origin) all.push_back(std::move(drift));
  std::ranges::stable_sort(all, std::greater(),
                           [](const Drift& d) { return std::pair(d.drifted, std::abs(d.shift)); });
  return all;
}

}  // namespace propense::inference
