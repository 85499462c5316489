#include "tables/encoding/taming.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "statistics/order.hpp"
#include "tables/cells/no_data.hpp"

namespace propense::tables {
namespace {

// In fewer rows, the quantiles do not say what is usual.
constexpr double least_rows = 30;
constexpr std::size_t most_sampled = 16'384;
// From the median up to the ninth decile, over the way down to the first. An exponential
// distribution has 2.7, and a lognormal one with a deviation of 1.4 has 6.
constexpr double heavy_skew = 6;
// In distances between those deciles. The fences of a normal column are 5.1 deviations out.
constexpr double fence = 1.5;
// How many times larger the values beyond the fences must make the deviation.
constexpr double flattening = 2;

// Evenly spaced values of a column. NaN stands for one that does not count.
struct Sample {
  Sample(std::span<const double> all, std::span<const double> given) {
    const std::size_t stride = all.size() / most_sampled | 1;
    values.resize((all.size() + stride - 1) / stride);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = all[k * stride];
    for (std::size_t k = 0; k < values.size() && !given.empty(); ++k) {
      if (weights.emplace_back(given[k * stride]) == 0) values[k] = std::nan("");
    }
  }

  double total() const {
    if (weights.empty())
      return std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
    double sum = 0;
    for (std::size_t k = 0; k < values.size(); ++k) sum += std::isnan(values[k]) ? 0 : weights[k];
    return sum;
  }
  void drop(double value) { std::ranges::replace(values, value, std::nan("")); }

  // The first decile, the median and the ninth decile.
  std::array<double, 3> deciles() const {
    const double all = total();
    const auto found =
        statistics::values_at(values, weights, std::array{0.1 * all, 0.5 * all, 0.9 * all});
    return {found[0], found[1], found[2]};
  }

  std::vector<double> values, weights;
};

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
  if (std::ranges::none_of(values, [&](double x) { return x < fences.low || x > fences.high; }))
    return false;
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

Taming Taming::of(std::span<const double> values, std::span<const double> weights) {
  Sample sample(values, weights);
  if (sample.total() < least_rows) return {};
  for (const double code : suspected_codes(sample.values)) sample.drop(code);

  auto [first, median, ninth] = sample.deciles();
  // Where most rows have one value, such as 0, the others set the scale.
  if (const double common = median; first == common || ninth == common) {
    sample.drop(common);
    if (sample.total() == 0) return {};
    const auto others = sample.deciles();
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
