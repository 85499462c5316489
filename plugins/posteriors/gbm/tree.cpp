#include "tree.hpp"

#include <algorithm>
#include <cmath>

namespace propense::gbm {
namespace {

constexpr std::size_t bits_in_a_number = 52;

}  // namespace

// A spare byte a row lets a tree without splits read its column 0.
CodedRows::CodedRows(const Context& context, const Bins& bins, const Features& x)
    : rows(x.rows()), width(std::max<std::size_t>(bins.columns(), 1)), codes(rows * width) {
  context.parallel_blocks(rows, 2048, [&](std::size_t first, std::size_t count) {
    bins.encode(x.slice(first, count), &codes[first * width], width, 1);
  });
}

// Some rows descend together, so that their loads overlap. A short tail repeats its last row.
void Tree::add_leaves(const CodedRows& x, double* sums) const {
  constexpr std::size_t together = 4;
  const Node* const tests = nodes.data();
  const std::size_t first_leaf = nodes.size();
  for (std::size_t first = 0; first < x.rows; first += together) {
    const auto row = [&](std::size_t i) { return x.row(std::min(first + i, x.rows - 1)); };
    const std::array<const std::uint8_t*, together> codes{row(0), row(1), row(2), row(3)};
    std::array<std::size_t, together> places{};
    for (std::size_t above = 0; above < first_leaf; above = 2 * above + 1) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < together; ++i) {
        const Node& node = tests[places[i]];
        places[i] = 2 * places[i] + 1 + node.goes_right[codes[i][node.column]];
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < together; ++i) {
      if (first + i < x.rows) sums[first + i] += leaves[places[i] - first_leaf];
    }
  }
}

// A node is -1 if it divides nothing, or else its column and the bits of the codes that go right.
void Tree::append_to(std::vector<double>& numbers, const Bins& bins) const {
  for (const auto& [column, goes_right] : nodes) {
    const bool divides = std::ranges::max(goes_right) == 1;
    numbers.push_back(divides ? column : -1.0);
    for (std::size_t code = 0; divides && code <= bins.highest_code(column); ++code) {
      const int bit = static_cast<int>(code % bits_in_a_number);
      if (bit == 0) numbers.push_back(0);
      if (goes_right[code] == 1) numbers.back() += std::ldexp(1.0, bit);
    }
  }
  numbers.insert(numbers.end(), leaves.begin(), leaves.end());
}

bool Tree::read_from(std::span<const double>& numbers, const Bins& bins) {
  double number = 0;
  const auto take = [&](double least, double end) {
    if (numbers.empty()) return false;
    number = numbers[0];
    numbers = numbers.subspan(1);
    return number >= least && number < end;
  };
  for (auto& [column, goes_right] : nodes) {
    if (!take(-1, static_cast<double>(bins.columns()))) return false;
    if (number < 0) continue;
    column = static_cast<std::uint32_t>(number);
    if (bins.highest_code(column) >= Bins::most) return false;
    for (std::size_t code = 0; code <= bins.highest_code(column); ++code) {
      const std::size_t bit = code % bits_in_a_number;
      if (bit == 0 && !take(0, std::ldexp(1.0, bits_in_a_number))) return false;
      goes_right[code] = static_cast<std::uint64_t>(number) >> bit & 1;
    }
  }
  for (double& leaf : leaves) {
    if (!take(-1e6, 1e6)) return false;
    leaf = number;
  }
  return true;
}

}  // namespace propense::gbm
