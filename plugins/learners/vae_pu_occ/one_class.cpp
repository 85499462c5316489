#include "one_class.hpp"

#include <algorithm>
#include <numbers>
#include <span>
#include <vector>

#include "propense/numerics/subsets.hpp"

namespace propense::vae_pu {
namespace {

class IsolationTree {
 public:
  IsolationTree(const arma::fmat& typical, Random& random) : nodes_(1) {
    arma::uvec rows = numerics::random_subset(typical.n_cols, sample_size, random);
    grow(0, typical, {rows.begin(), rows.end()}, 0, random);
  }

  double depth(const float* row) const {
    const Node* node = nodes_.data();
    while (node->left != 0) node = &nodes_[node->left + (row[node->column] < node->cut ? 0 : 1)];
    return node->depth;
  }

 private:
  static constexpr arma::uword sample_size = 256;
  static constexpr int greatest_depth = 8;  // log2 of that

  struct Node {
    std::size_t left = 0;  // 0 at a leaf; the right child comes next
    arma::uword column = 0;
    double cut = 0;
    double depth = 0;
  };

  // What an unfinished tree on so many rows would add, on average.
  static double expected_depth(double rows) {
    if (rows <= 2) return std::max(0.0, rows - 1);
    return 2 * (std::log(rows - 1) + std::numbers::egamma) - 2 * (rows - 1) / rows;
  }

  void grow(std::size_t node, const arma::fmat& typical, std::span<arma::uword> rows, int depth,
            Random& random) {
    nodes_[node].depth = depth + expected_depth(rows.size());
    if (rows.size() < 2 || depth == greatest_depth) return;
    const arma::uword column = random.below(typical.n_rows);
    const auto value = [&](arma::uword row) { return typical.at(column, row); };
    const auto ends = std::ranges::minmax(rows, {}, value);
    const double cut = random.uniform(value(ends.min), value(ends.max));
    const std::size_t above =
        std::ranges::partition(rows, [&](arma::uword row) { return value(row) < cut; }).size();
    const std::size_t left = nodes_.size();
    nodes_[node] = {left, column, cut};
    nodes_.resize(left + 2);
    grow(left, typical, rows.first(rows.size() - above), depth + 1, random);
    grow(left + 1, typical, rows.last(above), depth + 1, random);
  }

  std::vector<Node> nodes_;
};

}  // namespace

Typicality isolation_forest(const arma::fmat& typical, Random random) {
  constexpr int tree_count = 100;
  std::vector<IsolationTree> trees;
  trees.reserve(tree_count);
  for (int k = 0; k < tree_count; ++k) trees.emplace_back(typical, random);
  return [trees = std::move(trees)](const arma::fmat& rows) {
    arma::vec depths(rows.n_cols, arma::fill::zeros);
    for (const IsolationTree& tree : trees) {
      for (arma::uword i = 0; i < rows.n_cols; ++i) depths[i] += tree.depth(rows.colptr(i));
    }
    return arma::vec(depths / tree_count);
  };
}

Typicality ecod(const arma::fmat& typical) {
  return [sorted = arma::fmat(arma::sort(typical.t()))](const arma::fmat& rows) {
    arma::vec scores(rows.n_cols, arma::fill::zeros);
    for (arma::uword j = 0; j < sorted.n_cols; ++j) {
      const std::span column(sorted.colptr(j), sorted.n_rows);
      for (arma::uword i = 0; i < rows.n_cols; ++i) {
        const auto ties = std::ranges::equal_range(column, rows.at(j, i));
        const auto tail = std::min(ties.end() - column.begin(), column.end() - ties.begin());
        scores[i] += std::log((tail + 1.0) / (column.size() + 1.0));
      }
    }
    return scores;
  };
}

}  // namespace propense::vae_pu
