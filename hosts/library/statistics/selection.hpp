// Choosing some of 0, 1, 2 and so on. The chosen ones ascend.
#pragma once

#include <algorithm>

#include "propense/random.hpp"
#include "runtime/matrix.hpp"

namespace propense::statistics {

// At most `count` of so many rows.
inline std::vector<std::int64_t> random_rows(std::int64_t rows, std::int64_t count,
                                             std::uint64_t seed) {
  Random random(seed);
  std::vector<std::int64_t> chosen;
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto ticket = static_cast<std::int64_t>(random.below(rows - row));
    if (ticket < count - std::ssize(chosen)) chosen.push_back(row);
  }
  return chosen;
}

// The places of at most `count` keys. Of equal keys, the first are taken.
template <class Key>
std::vector<std::int64_t> largest(const std::vector<Key>& keys, std::size_t count) {
  auto places = runtime::all_rows(std::ssize(keys));
  std::ranges::stable_sort(places, std::greater(), [&](std::int64_t k) { return keys[k]; });
  places.resize(std::min(places.size(), count));
  std::ranges::sort(places);
  return places;
}

// The columns of a sparse matrix that have the most entries.
inline std::vector<std::int64_t> fullest_columns(const runtime::Matrix& x, std::size_t count) {
  std::vector<std::int64_t> entries(x.columns);
  for (const auto column : x.column_indices) ++entries[column];
  return largest(entries, count);
}

}  // namespace propense::statistics
