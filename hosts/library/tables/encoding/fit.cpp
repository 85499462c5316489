// What the encoder learns from a training table.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "propense/errors.hpp"
#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "statistics/order.hpp"
#include "tables/encoder.hpp"
#include "tables/encoding/text.hpp"

namespace propense::tables {
namespace {

// How many times each row counts.
struct Weights {
  std::span<const double> given;  // empty if each counts once
  double total;

  double operator[](std::size_t row) const { return given.empty() ? 1 : given[row]; }
};

// As if each value were repeated as often as its weight says. `filled` is the weight of those that
// are not NaN.
double median(std::span<const double> values, std::span<const double> weights, double filled) {
  const std::array middle{std::nextafter(filled / 2, 0.0), filled / 2};
  const auto found = statistics::values_at(values, weights, middle);
  return std::midpoint(found[0], found[1]);
}

// Dividing an indicator by its standard deviation, sqrt(p (1 - p)), keeps it sparse.
double indicator_value(double count, double rows, bool scaled) {
  const double share = count / rows;
  return scaled && count < rows ? 1 / std::sqrt(share * (1 - share)) : 1;
}

// Each of these returns the number of encoded entries that the column stores.
std::int64_t learn_numbers(std::span<const double> values, std::span<const std::int32_t> codes,
                           const Weights& weights, const Table& table, Encoder::Source& source) {
  const auto rows = std::ssize(values);
  const auto missing = std::ranges::count_if(values, [](double x) { return std::isnan(x); });
  double empty = 0;
  double blank = 0;  // a word among numbers has its own indicator, and not that of a missing cell
  for (std::int64_t i = 0; missing > 0 && i < rows; ++i) {
    if (!std::isnan(values[i])) continue;
    empty += weights[i];
    if (codes.empty() || codes[i] < 0) blank += weights[i];
  }
  if (blank > 0)
    source.indicators = {indicator_value(blank, weights.total, table.scale_indicators)};
  if (empty == weights.total) return missing;
  source.median = median(values, weights.given, weights.total - empty);
  source.is_standardised = table.scale != Scaling::none;
  if (table.scale == Scaling::automatic) source.taming = Taming::of(values, weights.given);
  const double centre = source.taming(source.median);
  // The mean is within one deviation of the median, so sums about the median lose nothing by
  // cancellation; the filled cells add 0 to them; and long double neither overflows nor drifts.
  long double sum = 0;
  long double squares = 0;
  double least = source.median;
  double most = source.median;
  for (std::int64_t i = 0; i < rows; ++i) {
    if (std::isnan(values[i])) continue;
    least = std::min(least, values[i]);
    most = std::max(most, values[i]);
    const long double offset = static_cast<long double>(source.taming(values[i])) - centre;
    sum += weights[i] * offset;
    squares += weights[i] * offset * offset;
  }
  source.least = least;
  source.most = most;
  const long double shift = sum / weights.total;
  source.mean = static_cast<double>(centre + shift);
  source.deviation = static_cast<double>(std::sqrt(squares / weights.total - shift * shift));
  return missing + (source.deviation > 0 ? rows : 0);
}

std::int64_t learn_levels(const Column& column, std::span<const std::int32_t> codes,
                          const Weights& weights, bool scaled, Encoder::Source& source) {
  std::vector<double> counts(column.levels.size() + 1);
  for (std::size_t i = 0; i < codes.size(); ++i) counts[codes[i] + 1] += weights[i];
  if (column.is_text) {
    return learn_terms(column.levels, std::span(counts).subspan(1), weights.total, source);
  }
  for (std::size_t level = 0; level < column.levels.size(); ++level) {
    if (counts[level + 1] == 0) continue;
    source.levels.push_back(column.levels[level]);
    source.indicators.push_back(indicator_value(counts[level + 1], weights.total, scaled));
  }
  return std::ssize(codes) - std::ranges::count(codes, Column::missing_code);
}

std::int64_t learn(const Column& column, std::span<const double> numbers,
                   std::span<const std::int32_t> codes, const Weights& weights, const Table& table,
                   Encoder::Source& source) {
  source = {.name = column.name,
            .kind = column.kind,
            .date_order = column.date_order,
            .unit = column.unit,
            .is_text = column.is_text,
            .no_data = column.no_data};
  const bool has_numbers = column.kind != ColumnKind::category;
  const auto of_numbers = has_numbers ? learn_numbers(numbers, codes, weights, table, source) : 0;
  const auto of_levels = learn_levels(column, codes, weights, table.scale_indicators, source);
  return has_numbers ? of_numbers : of_levels;
}

struct Spread {
  double deviation;  // with the zeros counted in
  double share;      // of the rows that have an entry

  // 1 for an indicator, however rare, and the deviation for a full column.
  double size() const { return deviation / std::sqrt(share); }
};

std::vector<Spread> sparse_spreads(const runtime::Matrix& x, RowChoice rows,
                                   const Weights& weights) {
  // Welford's running mean and sum of squares, over a column's entries.
  struct Moments {
    long double squares = 0;
    double mean = 0;
    double count = 0;
  };
  std::vector<Moments> moments(x.columns);
  const propense_matrix view = x.view();
  for (std::int64_t i = 0; i < rows.count; ++i) {
    if (weights[i] == 0) continue;
    runtime::for_each_entry(view, rows[i], [&](auto j, long double value) {
      if (value == 0) return;
      Moments& column = moments[j];
      const long double step = weights[i] * (value - column.mean);
      column.count += weights[i];
      column.mean += static_cast<double>(step / column.count);
      column.squares += step * (value - column.mean);
    });
  }
  std::vector<Spread> spreads(x.columns);
  for (std::int64_t j = 0; j < x.columns; ++j) {
    const auto& [squares, mean, filled] = moments[j];
    const long double share = filled / static_cast<long double>(weights.total);
    const long double variance = squares / weights.total + share * (1 - share) * mean * mean;
    spreads[j] = {static_cast<double>(std::sqrt(variance)), static_cast<double>(share)};
  }
  return spreads;
}

// Dividing by its deviation would make a rare word weigh most, and undo what TF-IDF did. So columns
// keep their proportions, unless one is plainly in other units, and their variances add up to 1.
std::vector<double> common_scale(const std::vector<Spread>& spreads) {
  constexpr double other_units = 10;
  std::vector<double> sizes;
  for (const Spread& spread : spreads) {
    if (spread.deviation > 0) sizes.push_back(spread.size());
  }
  const double usual = median(sizes, {}, static_cast<double>(sizes.size()));
  std::vector<double> divisors(spreads.size());
  double variance = 0;
  for (std::size_t j = 0; j < spreads.size(); ++j) {
    if (spreads[j].deviation == 0) continue;
    const double size = spreads[j].size();
    divisors[j] = size > usual * other_units || size < usual / other_units ? size : usual;
    variance += std::pow(spreads[j].deviation / divisors[j], 2);
  }
  for (double& divisor : divisors) divisor *= std::sqrt(variance);
  return divisors;
}

std::vector<double> sparse_divisors(const std::vector<Spread>& spreads, Scaling scale) {
  std::vector<double> divisors;
  double varying = 0;
  double filled = 0;
  for (const auto [deviation, share] : spreads) {
    divisors.push_back(scale == Scaling::none && deviation > 0 ? 1 : deviation);
    varying += deviation > 0 ? 1 : 0;
    filled += deviation > 0 ? share : 0;
  }
  // With a tenth of its cells filled, it is an ordinary table that was saved as a sparse one.
  return scale == Scaling::automatic && 10 * filled < varying ? common_scale(spreads) : divisors;
}

// The coordinates of an embedding are many small numbers that make up a vector of about length 1.
// Standardised, they would be so long a vector that no usual penalty holds a model back.
void keep_embedding(std::vector<Encoder::Source>& sources) {
  constexpr std::size_t least_width = 100;
  constexpr double small = 0.2;  // twice the deviation of a coordinate, at that width
  std::vector<Encoder::Source*> coordinates;
  double squared_length = 0;
  for (auto& source : sources) {
    if (source.deviation == 0 || source.deviation > small || source.least < -1 || source.most > 1)
      continue;
    coordinates.push_back(&source);
    squared_length += source.mean * source.mean + source.deviation * source.deviation;
  }
  if (coordinates.size() < least_width || squared_length < 0.5 || squared_length > 3) return;
  for (Encoder::Source* source : coordinates) {
    source->deviation = 1;
    source->taming = {};
  }
}

[[noreturn]] void fail_without_features(const Table& features) {
  std::string message = "the table has no feature columns";
  for (const auto& column :
       std::span(features.left_out).first(std::min<std::size_t>(3, features.left_out.size()))) {
    message +=
        fmt::format("; {} was left out: {}", runtime::in_quotes(column.name), column.why_left_out);
  }
  if (!features.left_out.empty()) {
    message += fmt::format("; {}, {} or {} keeps a column", runtime::setting("data.numeric"),
                           runtime::setting("data.categorical"), runtime::setting("data.text"));
  }
  throw InputError(message);
}

}  // namespace

Encoder Encoder::fit(const Table& features, runtime::ThreadPool& pool,
                     std::span<const std::int64_t> rows, std::span<const double> weights) {
  if (features.rows == 0) throw InputError("the table has no rows of data");
  if (features.width() == 0) fail_without_features(features);
  const RowChoice choice(features, rows);
  const Weights counts{weights, weights.empty()
                                    ? static_cast<double>(choice.count)
                                    : std::accumulate(weights.begin(), weights.end(), 0.0)};
  Encoder encoder;
  encoder.leaks_ = features.leaks;
  encoder.match_case_ = features.match_case;
  encoder.commas_did_both_ = features.commas_did_both;
  encoder.has_stated_comma_ = features.has_stated_comma;
  if (const auto& sparse = features.sparse) {
    encoder.sparse_source_ = {
        sparse_divisors(sparse_spreads(sparse->matrix, choice, counts), features.scale),
        sparse->names, sparse->first_index};
    encoder.sparse_output_ = true;
    return encoder;
  }
  if (!features.named) encoder.unnamed_width_ = features.width() + std::ssize(features.left_out);
  encoder.sources_.resize(features.columns.size());
  std::vector<std::int64_t> stored(features.columns.size());
  pool.parallel_for(features.width(), [&](std::int64_t j) {
    const Column& column = features.columns[j];
    const auto chosen = [&](const auto& cells) {
      return cells.empty() ? cells : runtime::select_rows(cells, rows);
    };
    Source& source = encoder.sources_[j];
    stored[j] = rows.empty() ? learn(column, column.numbers, column.codes, counts, features, source)
                             : learn(column, chosen(column.numbers), chosen(column.codes), counts,
                                     features, source);
  });
  if (features.scale == Scaling::automatic) keep_embedding(encoder.sources_);
  // An entry of a sparse matrix takes twice the memory of a dense one, and more time.
  const std::int64_t cells = choice.count * encoder.width();
  if (cells == 0) fail_without_features(features);
  encoder.sparse_output_ = 3 * std::reduce(stored.begin(), stored.end()) < cells;
  return encoder;
}

}  // namespace propense::tables
