#include "bins.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace propense::forest {
namespace {

constexpr std::size_t quantile_rows = 20'000;

// The columns that are not all zero, ascending. Codes are stored densely, so a very wide sparse
// matrix keeps only as many of its fullest columns as leave memory in proportion to its entries.
std::vector<std::size_t> affordable_columns(const Context& context, const Features& x) {
  std::vector<std::size_t> filled(x.columns());
  for (std::size_t i = 0; i < x.rows(); ++i) {
    x.for_each_entry(i, [&](std::size_t j, double value) { filled[j] += value != 0 ? 1 : 0; });
  }
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < filled.size(); ++j) {
    if (filled[j] > 0) columns.push_back(j);
  }
  const std::size_t bytes = std::max<std::size_t>(std::size_t{1} << 25, 16 * x.entries());
  const std::size_t limit = bytes / std::max<std::size_t>(x.rows(), 1);
  if (columns.size() > limit) {
    context.warn("splits only on the " + std::to_string(limit) + " fullest of " +
                 std::to_string(columns.size()) + " sparse columns, to save time and memory");
    std::ranges::stable_sort(columns, [&](auto a, auto b) { return filled[a] > filled[b]; });
    columns.resize(limit);
    std::ranges::sort(columns);
  }
  return columns;
}

// Midpoints between neighbouring values: all of them if they are few, else those at quantiles.
std::vector<double> cuts_of(std::vector<double> values) {
  std::ranges::sort(values);
  std::vector<std::size_t> steps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) steps.push_back(i);
  }
  std::vector<double> cuts;
  std::size_t bin = 0;
  for (const std::size_t step : steps) {
    const std::size_t quantile = step * Bins::most / values.size();
    if (steps.size() >= Bins::most && quantile == bin) continue;
    bin = quantile;
    cuts.push_back(std::midpoint(values[step - 1], values[step]));
  }
  return cuts;
}

}  // namespace

void Bins::fit(const Context& context, const Features& x) {
  const std::vector<std::size_t> candidates = affordable_columns(context, x);
  std::vector<std::int64_t> position(x.columns(), -1);
  for (std::size_t k = 0; k < candidates.size(); ++k) position[candidates[k]] = k;

  const std::size_t sampled = std::min<std::size_t>(x.rows(), quantile_rows);
  std::vector<std::vector<double>> values(candidates.size());
  Random random = context.random("quantiles");
  for (std::size_t k = 0; k < sampled; ++k) {
    // One row from each stretch. A fixed stride could fall in step with a period of the file.
    const std::size_t first = k * x.rows() / sampled;
    const std::size_t row = first + random.below((k + 1) * x.rows() / sampled - first);
    x.for_each_entry(row, [&](std::size_t j, double value) {
      if (position[j] >= 0) values[position[j]].push_back(value);
    });
  }
  context.parallel_for(candidates.size(), [&](std::size_t k) {
    values[k].resize(sampled);  // with the zeros that a sparse matrix leaves out
    values[k] = cuts_of(std::move(values[k]));
  });

  sources_.clear();
  cuts_.clear();
  starts_ = {0};
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    if (values[k].empty()) continue;
    sources_.push_back(candidates[k]);
    cuts_.insert(cuts_.end(), values[k].begin(), values[k].end());
    starts_.push_back(cuts_.size());
  }
  index();
}

BinnedRows Bins::encode(const Context& context, const Features& x) const {
  BinnedRows binned{x.rows(), std::vector<std::uint8_t>(x.rows() * columns()),
                    std::vector<std::uint64_t>(x.rows())};
  context.parallel_blocks(x.rows(), 1024, [&](std::size_t first, std::size_t count) {
    std::uint8_t* const codes = binned.codes.data();
    for (std::size_t k = 0; k < columns(); ++k) {
      std::fill_n(codes + k * x.rows() + first, count, codes_of_zero_[k]);
    }
    for (std::size_t i = first; i < first + count; ++i) {
      std::size_t k = 0;
      x.for_each_entry(i, [&](std::size_t j, double value) {
        while (k < columns() && sources_[k] < j) ++k;
        if (k < columns() && sources_[k] == j) codes[k * x.rows() + i] = code(k, value);
      });
    }
    for (std::size_t k = 0; k < columns(); ++k) {
      for (std::size_t i = first; i < first + count; ++i) {
        binned.patterns[i] = mix_bits(binned.patterns[i] + binned.column(k)[i]);
      }
    }
    // A saved state holds 53 bits.
    for (std::size_t i = first; i < first + count; ++i) binned.patterns[i] >>= 11;
  });
  return binned;
}

void Bins::state(Archive& archive) {
  archive("columns", sources_);
  archive("cut_starts", starts_);
  archive("cuts", cuts_);
  if (!archive.loading()) return;
  archive.require(starts_.size() == columns() + 1 && starts_.back() == cuts_.size() &&
                      std::ranges::adjacent_find(starts_, std::greater_equal()) == starts_.end(),
                  "the cuts do not match the columns");
  index();
}

// How many cuts lie below the value. Free of branches, which no processor could predict here.
std::uint8_t Bins::code(std::size_t column, double value) const {
  const double* const first = cuts_.data() + starts_[column];
  std::size_t below = 0;
  for (std::size_t left = cuts(column); left > 1; left -= left / 2) {
    below += static_cast<std::size_t>(first[below + left / 2 - 1] < value) * (left / 2);
  }
  return below + static_cast<std::size_t>(first[below] < value);
}

void Bins::index() {
  codes_of_zero_.resize(columns());
  for (std::size_t k = 0; k < columns(); ++k) codes_of_zero_[k] = code(k, 0);
}

}  // namespace propense::forest
