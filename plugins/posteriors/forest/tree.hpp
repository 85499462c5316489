// One randomised regression tree on binned features.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bins.hpp"

namespace propense::forest {

struct Example {
  std::size_t row;
  double weight;
  double target;
};

struct Growth {
  std::size_t candidates;  // columns tried at a node
  double leaf;             // the least weight of a leaf
  double split;            // the least weight of a node that is split
  double shrinkage;
  double mean;  // what a tree with no rows says
};

class Tree {
 public:
  Tree() = default;
  Tree(const Bins& bins, const BinnedRows& x, std::span<const Example> bag, const Growth& growth,
       Random random);

  // A row on its way down.
  struct Walker {
    std::uint32_t row;
    std::uint32_t node;
  };

  // Adds each row's leaf to sums[row], and uses up `walkers`. Rows count from `first`.
  void add_leaves(const BinnedRows& x, std::size_t first, std::span<Walker> walkers,
                  double* sums) const;

  void state(Archive& archive, const std::string& key, std::size_t columns);

 private:
  // Nodes lie in breadth-first order, and a right child follows the left one.
  struct Node {
    std::uint32_t left = 0;  // 0 in a leaf
    std::uint32_t column = 0;
    std::uint32_t cut = 0;  // higher codes go right
    float value = 0;
  };

  std::vector<Node> nodes_;
};

}  // namespace propense::forest
