// Boosted trees as plain arrays. XGBoost only grows them: it never reads a saved model.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "propense/sdk/archive.hpp"

namespace propense::boosted {

// XGBoost sees features in single precision, so its cuts are compared in that.
inline float single(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -largest, largest));
}

struct Node {
  std::uint32_t left = 0;  // 0 in a leaf; the right child follows the left one
  std::uint32_t column = 0;
  float value = 0;  // a leaf's log odds, or the least value that goes right
  bool zero_goes_right = false;
};

// The root comes first, and children after their parent.
using Tree = std::vector<Node>;

struct Trees {
  double base = 0;
  std::vector<Tree> trees;

  arma::vec log_odds(const Context& context, const Features& x) const {
    if (!reads_only(x.columns())) throw InputError("the trees do not match the columns");
    arma::vec sums(x.rows(), arma::fill::none);
    context.parallel_blocks(x.rows(), 1024, [&](arma::uword first, arma::uword count) {
      std::vector<float> row(x.columns());
      for (arma::uword i = first; i < first + count; ++i) {
        x.for_each_entry(i, [&](arma::uword j, double value) { row[j] = single(value); });
        sums[i] = base;
        for (const Tree& tree : trees) sums[i] += leaf(tree, row);
        x.for_each_entry(i, [&](arma::uword j, double /*value*/) { row[j] = 0; });
      }
    });
    return sums;
  }

  void state(Archive& archive, const std::string& key) {
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint32_t> lefts;
    std::vector<std::uint32_t> columns;
    std::vector<double> values;
    std::vector<std::uint8_t> zero_goes_right;
    for (const Tree& tree : trees) {
      sizes.push_back(tree.size());
      for (const Node& node : tree) {
        lefts.push_back(node.left);
        columns.push_back(node.column);
        values.push_back(node.value);
        zero_goes_right.push_back(node.zero_goes_right ? 1 : 0);
      }
    }
    archive(key + ".base", base);
    archive(key + ".sizes", sizes);
    archive(key + ".lefts", lefts);
    archive(key + ".columns", columns);
    archive(key + ".values", values);
    archive(key + ".zero_goes_right", zero_goes_right);
    if (!archive.loading()) return;

    const std::size_t nodes = lefts.size();
    archive.require(columns.size() == nodes && values.size() == nodes &&
                        zero_goes_right.size() == nodes && std::isfinite(base),
                    "the trees' arrays do not match");
    trees.clear();
    std::size_t next = 0;
    for (const std::size_t size : sizes) {
      archive.require(size > 0 && size <= nodes - next, "a tree lacks nodes");
      Tree& tree = trees.emplace_back();
      for (std::size_t k = 0; k < size; ++k, ++next) {
        const bool leads_on = lefts[next] == 0 || (lefts[next] > k && lefts[next] < size - 1);
        if (!leads_on || !std::isfinite(values[next])) archive.require(false, "a tree is broken");
        tree.push_back(
            {lefts[next], columns[next], single(values[next]), zero_goes_right[next] != 0});
      }
    }
  }

 private:
  bool reads_only(std::size_t columns) const {
    return std::ranges::all_of(trees, [&](const Tree& tree) {
      return std::ranges::all_of(
          tree, [&](const Node& node) { return node.left == 0 || node.column < columns; });
    });
  }

  static float leaf(const Tree& tree, const std::vector<float>& row) {
    const Node* node = tree.data();
    while (node->left != 0) {
      const float value = row[node->column];
      const bool goes_right = value == 0 ? node->zero_goes_right : value >= node->value;
      node = &tree[node->left + static_cast<std::uint32_t>(goes_right)];
    }
    return node->value;
  }
};

}  // namespace propense::boosted
