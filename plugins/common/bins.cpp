#include "common/bins.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>
#include <string>
#include <utility>

#include "common/columns.hpp"
#include "propense/numerics/search.hpp"

namespace propense::common {
namespace {

constexpr std::size_t quantile_rows = 20'000;

// The columns that are not all zero, ascending. Codes are stored densely, so a very wide sparse
// matrix keeps only as many of its fullest columns as leave memory in proportion to its entries.
arma::uvec affordable_columns(const Context& context, const Features& x) {
  const arma::vec filled = filled_rows(x);
  const std::size_t bytes = std::max<std::size_t>(std::size_t{1} << 25, 16 * x.entries());
  const std::size_t limit = bytes / std::max<std::size_t>(x.rows(), 1);
  if (const arma::uword used = arma::accu(filled > 0); used > limit) {
    context.warn("splits only on the " + std::to_string(limit) + " fullest of " +
                 std::to_string(used) + " sparse columns, to save time and memory");
  }
  return fullest_columns(filled, limit);
}

// Midpoints between neighbouring values: all of them if they are few, else those at quantiles.
// `values` lacks the zeros, which bring their number to `count`.
std::vector<double> cuts_of(std::vector<double> values, std::size_t count) {
  boost::sort::pdqsort_branchless(values.begin(), values.end());
  values.insert(std::ranges::lower_bound(values, 0.0), count - values.size(), 0.0);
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

std::span<const double> Bins::cuts_for(std::size_t source) const {
  return std::span(cuts_).subspan(starts_[source], starts_[source + 1] - starts_[source]);
}

std::uint8_t Bins::rank(std::size_t source, double value) const {
  return numerics::count_below<1>(cuts_for(source), {value})[0];
}

// A lone row finds no cuts in the cache. So the searches of all its cells take each step together,
// and wait for memory together.
std::vector<std::size_t> Bins::ranks_in_row(const double* cells, std::int64_t stride) const {
  std::vector<std::size_t> below(sources_.size());
  for (std::size_t step = most / 2; step > 0; step /= 2) {
    for (std::size_t k = 0; k < below.size(); ++k) {
      const std::size_t tried = std::min(below[k] + step, starts_[k + 1] - starts_[k]);
      const bool is_below = cuts_[starts_[k] + tried - 1] < cells[sources_[k] * stride];
      below[k] += (tried - below[k]) & -static_cast<std::size_t>(is_below);
    }
  }
  return below;
}

void Bins::fit(const Context& context, const Features& x) {
  find_cuts(context, x);
  find_categories(x);
  index();
}

void Bins::find_cuts(const Context& context, const Features& x) {
  const arma::uvec candidates = affordable_columns(context, x);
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
      if (position[j] >= 0 && value != 0) values[position[j]].push_back(value);
    });
  }
  context.parallel_for(candidates.size(),
                       [&](std::size_t k) { values[k] = cuts_of(std::move(values[k]), sampled); });

  sources_.clear();
  cuts_.clear();
  starts_ = {0};
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    if (values[k].empty()) continue;
    sources_.push_back(candidates[k]);
    cuts_.insert(cuts_.end(), values[k].begin(), values[k].end());
    starts_.push_back(cuts_.size());
  }
}

// Calls visit(source, rank) for the row's stored entries.
template <class Visit>
void Bins::for_each_rank(const Features& x, std::size_t row, const Visit& visit) const {
  auto next = sources_.begin();
  x.for_each_entry(row, [&](std::size_t j, double value) {
    if (next != sources_.end() && *next < j) next = std::lower_bound(next, sources_.end(), j);
    if (next == sources_.end() || *next != j) return;
    const std::size_t source = next++ - sources_.begin();
    visit(source, rank(source, value));
  });
}

void Bins::find_categories(const Features& x) {
  std::vector<std::uint8_t> is_indicator(sources_.size());
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    is_indicator[k] = starts_[k + 1] - starts_[k] == 1 && rank(k, 0) == 0 ? 1 : 0;
  }
  // The first source that each could share a column with.
  std::vector<std::size_t> earliest(sources_.size());
  const bool may_join = std::ranges::count(is_indicator, 1) > 1;
  for (std::size_t i = 0; may_join && i < x.rows(); ++i) {
    std::size_t after_last = 0;
    for_each_rank(x, i, [&](std::size_t k, std::uint8_t rank_in_row) {
      if (is_indicator[k] == 0 || rank_in_row == 0) return;
      earliest[k] = std::max(earliest[k], std::exchange(after_last, k + 1));
    });
  }
  first_sources_.clear();
  for (std::size_t k = 0; k < sources_.size(); ++k) {
    const bool joins = k > 0 && is_indicator[k] == 1 && is_indicator[k - 1] == 1 &&
                       earliest[k] <= first_sources_.back() && k - first_sources_.back() < most - 1;
    if (!joins) first_sources_.push_back(k);
  }
  first_sources_.push_back(sources_.size());
}

void Bins::encode(const Features& x, std::uint8_t* codes, std::size_t row_stride,
                  std::size_t column_stride) const {
  const auto put = [&](std::size_t row, std::size_t source, std::uint8_t rank_in_row) {
    const std::size_t k = column_of_[source];
    if (rank_in_row == 0 && is_category(k)) return;
    codes[row * row_stride + k * column_stride] = rank_in_row + (source - first_sources_[k]);
  };
  const propense_matrix& view = x.view();
  if (!sources_.empty() && sources_.back() >= x.columns())
    throw InputError("the cuts do not match the columns");
  // A column at a time, for some rows, keeps both its cuts and the rows in the cache.
  constexpr std::size_t together = 128;
  for (std::size_t first = 0; first < x.rows(); first += together) {
    const std::size_t end = std::min<std::size_t>(x.rows(), first + together);
    for (std::size_t k = 0; k < columns(); ++k) {
      for (std::size_t i = first; i < end; ++i)
        codes[i * row_stride + k * column_stride] = ranks_of_zero_[k];
    }
    for (std::size_t i = first; x.is_sparse() && i < end; ++i) {
      for_each_rank(x, i, [&](std::size_t source, std::uint8_t found) { put(i, source, found); });
    }
    if (!x.is_sparse() && end - first == 1) {
      const auto found = ranks_in_row(view.values + first * view.row_stride, view.column_stride);
      for (std::size_t source = 0; source < found.size(); ++source)
        put(first, source, found[source]);
      continue;
    }
    for (std::size_t source = 0; !x.is_sparse() && source < sources_.size(); ++source) {
      const double* const cells = view.values + sources_[source] * view.column_stride;
      numerics::for_each_place(
          cuts_for(source), first, end, [&](std::size_t i) { return cells[i * view.row_stride]; },
          [&](std::size_t i, std::size_t found) { put(i, source, found); });
    }
  }
}

void Bins::state(Archive& archive) {
  archive("columns", sources_);
  archive("cut_starts", starts_);
  archive("cuts", cuts_);
  if (archive.holds("first_sources")) {
    archive("first_sources", first_sources_);
  } else {
    first_sources_.resize(sources_.size() + 1);
    std::iota(first_sources_.begin(), first_sources_.end(), 0);
  }
  if (!archive.loading()) return;
  const auto rises_to = [](const std::vector<std::size_t>& places, std::size_t end) {
    return !places.empty() && places[0] == 0 && places.back() == end &&
           std::ranges::adjacent_find(places, std::greater_equal()) == places.end();
  };
  archive.require(starts_.size() == sources_.size() + 1 && rises_to(starts_, cuts_.size()) &&
                      rises_to(first_sources_, sources_.size()) && std::ranges::is_sorted(sources_),
                  "the cuts do not match the columns");
  index();
}

void Bins::index() {
  column_of_.clear();
  ranks_of_zero_.clear();
  for (std::size_t k = 0; k < columns(); ++k) {
    column_of_.resize(first_sources_[k + 1], k);
    ranks_of_zero_.push_back(rank(first_sources_[k], 0));
  }
}

}  // namespace propense::common
