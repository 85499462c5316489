// By a Cholesky factor of Z'Z with pivots, which ends where the columns so far explain the rest.
#include "statistics/rank.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/blas.hpp"

namespace propense::statistics {
namespace {

// The lower triangle of Z'Z, where Z is a column of ones and then these columns.
std::vector<double> cross_products(const runtime::Matrix& x, std::span<const std::int64_t> columns,
                                   const runtime::Lapack& lapack) {
  constexpr std::int64_t rows_in_cache = 128;
  const auto width = columns.size() + 1;
  std::vector<double> lower(width * width);
  for (std::int64_t first = 0; first < x.rows; first += rows_in_cache) {
    const int count = static_cast<int>(std::min(rows_in_cache, x.rows - first));
    std::vector<double> z(count * width);
    for (int k = 0; k < count; ++k) {
      z[k * width] = 1;
      runtime::for_each_entry(x.view(), first + k, [&](std::int64_t column, double value) {
        const auto found = std::ranges::lower_bound(columns, column);
        if (found != columns.end() && *found == column)
          z[k * width + 1 + (found - columns.begin())] = value;
      });
    }
    const int size = static_cast<int>(width);
    const double one = 1;
    lapack.dsyrk("L", "N", &size, &count, &one, z.data(), &size, &one, lower.data(), &size, 1, 1);
  }
  return lower;
}

}  // namespace

int rank_of(const runtime::Matrix& x, std::span<const std::int64_t> columns) {
  // Beyond this the cost grows too fast, and a few columns too many hardly matter.
  constexpr std::size_t most_columns = 200;
  if (columns.size() > most_columns)
    return static_cast<int>(std::min<std::int64_t>(std::ssize(columns), x.rows - 1));
  const runtime::Lapack lapack = runtime::lapack();
  const runtime::SerialBlas serial;
  std::vector<double> lower = cross_products(x, columns, lapack);

  // With a unit diagonal, the columns' units make no difference.
  const int size = static_cast<int>(columns.size()) + 1;
  std::vector<double> scales(size);
  for (int j = 0; j < size; ++j) {
    if (const double own = lower[j * size + j]; own > 0) scales[j] = 1 / std::sqrt(own);
  }
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) lower[j * size + i] *= scales[i] * scales[j];
  }
  const double least_new_share = 1e-9;
  std::vector<int> pivots(size);
  std::vector<double> work(2 * scales.size());
  int rank = 0;
  int is_singular = 0;
  lapack.dpstrf("L", &size, lower.data(), &size, pivots.data(), &rank, &least_new_share,
                work.data(), &is_singular, 1);
  return rank - 1;
}

}  // namespace propense::statistics
