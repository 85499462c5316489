// A shallow tree in which every row takes the same number of steps, so that nothing branches.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/bins.hpp"

namespace propense::gbm {

using common::Bins;

struct CodedRows {
  CodedRows(const Context& context, const Bins& bins, const Features& x);

  const std::uint8_t* row(std::size_t index) const { return codes.data() + index * width; }

  std::size_t rows, width;
  std::vector<std::uint8_t> codes;  // row after row
};

// One that divides nothing sends every code left.
struct Node {
  std::uint32_t column = 0;
  std::array<std::uint8_t, Bins::most> goes_right{};
};

struct Tree {
  explicit Tree(std::size_t depth)
      : nodes((std::size_t{1} << depth) - 1), leaves(nodes.size() + 1) {}

  // Adds each row's leaf to its entry of `sums`.
  void add_leaves(const CodedRows& x, double* sums) const;

  void append_to(std::vector<double>& numbers, const Bins& bins) const;
  // Takes its own from the front of `numbers`. False if they are no tree.
  bool read_from(std::span<const double>& numbers, const Bins& bins);

  std::vector<Node> nodes;  // the children of node k are 2k + 1 and 2k + 2
  std::vector<double> leaves;
};

}  // namespace propense::gbm
