#include "tables/encoding/taming.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <set>

namespace propense::tables {
namespace {

// In fewer rows, the quantiles do not say what is usual.
constexpr double least_rows = 30;
constexpr std::size_t most_sorted = 16'384;
// From the median up to the ninth decile, over the way down to the first. An exponential
// distribution has 2.7, and a lognormal one with a deviation of 1.4 has 6.
constexpr double heavy_skew = 6;
// In distances between those deciles. The fences of a normal column are 5.1 deviations out.
constexpr double fence = 1.5;
// How many times larger the values beyond the fences must make the deviation.
constexpr double flattening = 2;

struct Weighted {
  double value, weight;
};

double total_of(std::span<const Weighted> sample) {
  double total = 0;
  for (const Weighted& entry : sample) total += entry.weight;
  return total;
}

// The first decile, the median and the ninth decile.
std::array<double, 3> deciles_of(std::span<const Weighted> sorted) {
  const double total = total_of(sorted);
  const std::array levels{0.1, 0.5, 0.9};
  std::array<double, 3> found{};
  std::size_t next = 0;
  double passed = 0;
  for (const auto [value, weight] : sorted) {
    passed += weight;
    for (; next < levels.size() && passed > levels[next] * total; ++next) found[next] = value;
  }
  return found;
}

double bounded(double value) { return std::min(value, std::numeric_limits<double>::max()); }

Taming fenced(Taming taming, double first_decile, double ninth_decile) {
  taming.width = ninth_decile - first_decile;
  taming.low = first_decile - fence * taming.width;
  taming.high = ninth_decile + fence * taming.width;
  return taming.width > 0 && std::isfinite(taming.high - taming.low) ? taming : Taming();
}

// Whether standardising would squeeze the ordinary values together. Short of that, a tail is worth
// keeping: it often holds the rows that are surely positive.
bool is_flattened(std::span<const double> values, std::span<const double> weights, double median,
                  const Taming& fences) {
  double as_they_are = 0;
  double within_fences = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (std::isnan(values[i]) || weight == 0) continue;
    as_they_are += weight * std::pow((values[i] - median) / fences.width, 2);
    within_fences +=
        weight *
        std::pow((std::clamp(values[i], fences.low, fences.high) - median) / fences.width, 2);
  }
  return as_they_are > flattening * flattening * within_fences;
}

}  // namespace

std::vector<SuspectedCode> suspected_codes(std::span<const double> values) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const double value : values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  std::array<SuspectedCode, 2> ends{{{least, 0}, {most, 0}}};
  double inner_least = HUGE_VAL;
  double inner_most = -HUGE_VAL;
  for (const double value : values) {
    ends[0].rows += value == least ? 1 : 0;
    ends[1].rows += value == most ? 1 : 0;
    inner_least = std::min(inner_least, value == least ? HUGE_VAL : value);
    inner_most = std::max(inner_most, value == most ? -HUGE_VAL : value);
  }
  if (inner_least > inner_most) return {};
  // A few levels may be spaced in any way, so there the gap must be far wider.
  std::set<double> levels;
  for (std::size_t i = 0; i < values.size() && levels.size() < 8; ++i) {
    if (!std::isnan(values[i])) levels.insert(values[i]);
  }
  const double times = levels.size() < 8 ? 50 : 3;
  const bool both_are_far = levels.size() > 3 && std::min(inner_least - least, most - inner_most) >
                                                     times * (inner_most - inner_least);
  // The one negative value among positive ones needs less.
  const double times_below = least < 0 && inner_least >= 0 ? times / 8 : times;
  const std::array is_far{inner_least - least > times_below * (most - inner_least),
                          most - inner_most > times * (inner_most - least)};
  std::vector<SuspectedCode> codes;
  for (std::size_t k = 0; k < ends.size(); ++k) {
    if (ends[k].rows >= 3 && (both_are_far || is_far[k])) codes.push_back(ends[k]);
  }
  return codes;
}

Taming Taming::of(std::span<const double> values, std::span<const double> weights) {
  const std::size_t stride = values.size() / most_sorted | 1;
  std::vector<Weighted> sample;
  std::vector<double> sampled;
  for (std::size_t i = 0; i < values.size(); i += stride) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (std::isnan(values[i]) || weight == 0) continue;
    sample.push_back({values[i], weight});
    sampled.push_back(values[i]);
  }
  if (total_of(sample) < least_rows) return {};
  const auto drop = [&](double value) {
    std::erase_if(sample, [&](const Weighted& entry) { return entry.value == value; });
  };
  for (const SuspectedCode& code : suspected_codes(sampled)) drop(code.value);
  std::ranges::sort(sample, {}, &Weighted::value);

  auto [first, median, ninth] = deciles_of(sample);
  // Where most rows have one value, such as 0, the others set the scale.
  if (const double common = median; first == common || ninth == common) {
    drop(common);
    if (sample.empty()) return {};
    const auto others = deciles_of(sample);
    first = std::min(common, others[0]);
    median = others[1];
    ninth = std::max(common, others[2]);
  }
  if (!is_flattened(values, weights, median, fenced({}, first, ninth))) return {};
  Taming taming;
  // This knee puts the two deciles equally far from the median.
  const double down = median - first;
  const double up = ninth - median;
  if (up > heavy_skew * down) taming = {first, down * (down / (up - down))};
  if (down > heavy_skew * up) taming = {ninth, -up * (up / (down - up))};
  return fenced(taming, taming(first), taming(ninth));
}

double Taming::unskewed(double value) const {
  const double along = bounded((value - origin) / knee);
  return along > 0 ? origin + knee * std::log1p(along) : value;
}

double Taming::squashed(double distance) const {
  return width * std::log1p(std::log1p(bounded(distance / width)));
}

double Taming::inverse(double tamed) const {
  const auto stretched = [&](double distance) {
    return width * std::expm1(std::expm1(distance / width));
  };
  const double value = tamed < low    ? low - stretched(low - tamed)
                       : tamed > high ? high + stretched(tamed - high)
                                      : tamed;
  const double along = knee != 0 ? (value - origin) / knee : 0;
  return along > 0 ? origin + knee * std::expm1(along) : value;
}

}  // namespace propense::tables
