#include "inference/typical_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tables/cells/dates.hpp"

namespace propense::inference {
namespace {

using Source = tables::Encoder::Source;

constexpr std::size_t most_mixed_levels = 8;

bool is_category(const Source& source) { return source.kind == tables::ColumnKind::category; }

// Only then does the variance reach the bound that the mean and the extremes set.
bool has_two_values(const Source& source) {
  if (source.taming(source.least) != source.least || source.taming(source.most) != source.most)
    return false;
  const double bound = (source.mean - source.least) * (source.most - source.mean);
  return source.deviation > 0 && source.deviation * source.deviation > 0.999 * bound;
}

// A number's indicators come after it.
bool lacks_number(const Swap& swap, std::int64_t value) {
  return !swap.own.empty() && swap.own.back().first != value;
}

std::string number_text(double value) {
  const bool is_long = std::abs(value) >= 1e6 && std::abs(value) < 1e15;
  return is_long ? fmt::format("{:.0f}", value) : fmt::format("{:.7g}", value);
}

std::string value_text(const Source& source, double value) {
  // Undoing the standardisation leaves a trace where there was a zero.
  if (std::abs(value) < 1e-12 * (std::abs(source.mean) + source.deviation)) value = 0;
  if (source.kind == tables::ColumnKind::date)
    return tables::date_text(std::round(value * 86400) / 86400);
  if (source.unit == "%") return number_text(100 * value) + "%";
  return source.unit.value_or("") + number_text(value);
}

}  // namespace

TypicalRow::TypicalRow(const fitting::Model& model)
    : encoder_(model.encoder),
      names_(encoder_.source_names()),
      origins_(encoder_.origins()),
      places_(encoder_.places()),
      shares_(origins_.size()),
      commonest_(places_.size()) {
  if (encoder_.sparse_source()) return;
  const auto& sources = encoder_.sources();
  for (std::size_t k = 0; model.profile && k < model.profile->columns.size(); ++k) {
    const std::int64_t j = model.profile->columns[k];
    const Source& source = sources[origins_[j]];
    if (!is_category(source) || source.is_text) continue;
    const auto& [negatives, positives] = model.profile->by_class;
    const double one =
        std::min(source.indicators[j - places_[origins_[j]].indicator], fitting::largest_value);
    const double share =
        (negatives.sums[k] + positives.sums[k]) / (negatives.weight + positives.weight) / one;
    if (!(share > 0)) continue;
    shares_[j] = std::round(share * 1e9) / 1e9;  // so that ties do not hang on the order of a sum
    commonest_[origins_[j]].push_back(j);
  }
  for (std::size_t k = 0; k < sources.size(); ++k) {
    auto& levels = commonest_[k];
    std::ranges::stable_sort(levels, std::greater(), [&](std::int64_t j) { return shares_[j]; });
    levels.resize(std::min<std::size_t>(levels.size(), most_mixed_levels));
    if (!levels.empty())
      entries_.emplace_back(levels[0], sources[k].indicators[levels[0] - places_[k].indicator]);
    const double median = sources[k].encoded(sources[k].median);
    if (places_[k].value >= 0 && median != 0) entries_.emplace_back(places_[k].value, median);
  }
  std::ranges::sort(entries_);
}

Swap TypicalRow::of_number(Swap swap) const {
  const Source& source = encoder_.sources()[swap.column];
  const Place& place = places_[swap.column];
  double other = source.encoded(source.median);
  if (has_two_values(source) && !lacks_number(swap, place.value)) {
    const double high_share = (source.mean - source.least) / (source.most - source.least);
    const bool is_high = value_at(swap.own, place.value) > source.encoded(source.mean);
    other = source.encoded(is_high ? source.least : source.most);
    swap.weight = is_high ? 1 - high_share : high_share;
  }
  if (other != 0) swap.other = {{place.value, other}};
  return swap;
}

// A model without a profile does not know which level is common, and compares with none of them.
Swap TypicalRow::of_category(Swap swap) const {
  const std::int64_t own = swap.own.empty() ? -1 : swap.own[0].first;
  if (own >= 0) swap.weight = 1 - shares_[own];
  const auto& indicators = encoder_.sources()[swap.column].indicators;
  double others = 0;
  for (const std::int64_t j : commonest_[swap.column]) {
    if (j == own) continue;
    swap.other.emplace_back(j, shares_[j] * indicators[j - places_[swap.column].indicator]);
    others += shares_[j];
  }
  for (auto& entry : swap.other) entry.second /= others;
  std::ranges::sort(swap.other);
  return swap;
}

std::vector<Swap> TypicalRow::swaps(const Entries& row, const std::vector<bool>& is_wanted) const {
  const auto& sources = encoder_.sources();
  std::vector<Swap> all;
  std::vector<std::int64_t> swap_of(sources.size(), -1);
  for (std::int64_t k = 0; k < std::ssize(sources); ++k) {
    if (!is_wanted[k] || sources[k].is_text) continue;
    swap_of[k] = std::ssize(all);
    all.push_back({k});
  }
  const std::size_t whole_columns = all.size();
  for (const auto& entry : row) {
    const std::int64_t k = origins_[entry.first];
    if (is_apart(entry.first)) {
      all.push_back({k, {entry}});
    } else if (swap_of[k] >= 0) {
      all[swap_of[k]].own.push_back(entry);
    }
  }
  for (Swap& swap : std::span(all).first(whole_columns))
    swap = is_category(sources[swap.column]) ? of_category(std::move(swap))
                                             : of_number(std::move(swap));
  std::erase_if(all, [](const Swap& swap) { return swap.own == swap.other || swap.weight <= 0; });
  return all;
}

std::string TypicalRow::described(const Swap& swap) const {
  const std::string& name = names_[swap.column];
  if (const auto& sparse = encoder_.sparse_source())
    return name + " = " + number_text(swap.own[0].second * sparse->deviations[swap.column]);
  const Source& source = encoder_.sources()[swap.column];
  const Place& place = places_[swap.column];
  if (source.is_text)
    return fmt::format("{} has '{}'", name, source.levels[swap.own[0].first - place.indicator]);
  if (is_category(source)) {
    return swap.own.empty() ? name + " is missing or new"
                            : name + " = " + source.levels[swap.own[0].first - place.indicator];
  }
  if (lacks_number(swap, place.value)) {
    const auto level = swap.own.back().first - place.indicator - (source.marks_missing() ? 1 : 0);
    return name + (level < 0 ? " is missing" : " = " + source.levels[level]);
  }
  const double value = source.decoded(value_at(swap.own, place.value));
  std::string text = name + " = " + value_text(source, value);
  if (has_two_values(source)) return text;
  return fmt::format("{} (typically {})", text, value_text(source, source.median));
}

double TypicalRow::step(std::int64_t encoded, bool is_up) const {
  if (const auto& sparse = encoder_.sparse_source())
    return is_up ? std::clamp(1 / sparse->deviations[encoded], 0.1, 30.0) : 0;
  const Source& source = encoder_.sources()[origins_[encoded]];
  if (source.is_text) return is_up ? 0.25 : 0;
  const Place& place = places_[origins_[encoded]];
  if (encoded == place.value)
    return value_at(entries_, encoded) +
           (is_up ? 1.5 : -1.5) * (source.is_standardised ? 1 : source.deviation);
  return is_up ? source.indicators[encoded - place.indicator] : 0;
}

}  // namespace propense::inference
