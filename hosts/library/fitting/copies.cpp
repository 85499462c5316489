#include <bit>
#include <unordered_map>

#include "fitting/study.hpp"
#include "propense/random.hpp"

namespace propense::fitting {

std::uint64_t pattern_of(const runtime::Matrix& x, std::int64_t row) {
  std::uint64_t hash = 0;
  runtime::for_each_entry(x.view(), row, [&](std::uint64_t column, double value) {
    if (value == 0) return;
    hash += mix_bits(column << 32 | std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  });
  return hash;
}

std::vector<double> find_copies(const runtime::Matrix& x, const tables::RowFacts& facts) {
  // More rows than this are many cases that look alike, and not one that is listed again and again.
  constexpr std::int64_t most_listings = 20;
  struct Alike {
    std::int64_t first = 0;
    std::int64_t rows = 0;
  };
  std::array<std::unordered_map<std::uint64_t, Alike>, 2> by_label;
  const auto gather = [&](int label) {
    for (std::int64_t row = 0; row < x.rows; ++row) {
      if (facts.label[row] != label) continue;
      ++by_label[label].try_emplace(pattern_of(x, row), Alike{row}).first->second.rows;
    }
  };
  const auto is_listed_again = [](const Alike& alike) {
    return alike.rows > 1 && alike.rows <= most_listings;
  };
  gather(1);
  const auto repeated = std::ranges::count_if(
      by_label[1], [&](const auto& entry) { return is_listed_again(entry.second); });
  if (repeated == 0) return {};
  gather(0);
  const auto disagreeing = std::ranges::count_if(
      by_label[1], [&](const auto& entry) { return by_label[0].contains(entry.first); });
  if (repeated <= 2 * disagreeing) return {};

  std::vector<double> copy_of(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const Alike& alike = by_label[facts.label[row] == 1 ? 1 : 0].at(pattern_of(x, row));
    copy_of[row] = static_cast<double>(is_listed_again(alike) ? alike.first : row);
  }
  return copy_of;
}

}  // namespace propense::fitting
