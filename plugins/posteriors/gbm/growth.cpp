#include "growth.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace propense::gbm {
namespace {

// G in the upper half of an integer and H in the lower. A sum then takes one addition, and one
// child's histogram is exactly its parent's less the other's.
using Sums = std::int64_t;
using Histogram = std::vector<Sums>;

struct Member {
  const std::uint8_t* codes;
  Sums sums;
};

struct Split {
  double merit = 0;
  Node node{};
  Sums right = 0;
};

class Grower {
 public:
  Grower(const Bins& bins, std::span<const arma::uword> columns, const Growth& growth)
      : bins_(bins), growth_(growth), tree_(growth.depth) {
    for (const arma::uword column : columns) {
      places_.push_back({static_cast<std::uint32_t>(column), static_cast<std::uint32_t>(size_)});
      size_ += bins.highest_code(column) + 1;
    }
  }

  Tree grown(const CodedRows& x, std::span<const Example> examples) && {
    for (const Example& example : examples) {
      gradient_unit_ += std::abs(example.gradient) / whole;
      curvature_unit_ += example.curvature / whole;
    }
    std::vector<Member> members(examples.size());
    Sums total = 0;
    for (std::size_t k = 0; k < examples.size(); ++k) {
      const auto gradient = static_cast<Sums>(examples[k].gradient / gradient_unit_);
      const auto curvature = static_cast<Sums>(examples[k].curvature / curvature_unit_);
      members[k] = {x.row(examples[k].row), gradient * (Sums{1} << 32) + curvature};
      total += members[k].sums;
    }
    divide(0, members, histogram_of(members), total);
    return std::move(tree_);
  }

 private:
  static constexpr double whole = 0x1p30;
  static constexpr double least_in_a_leaf = 1;   // of H
  static constexpr double least_in_a_level = 2;  // which otherwise stays on the left

  struct Place {
    std::uint32_t column, first_bin;
  };

  double gradient(Sums sums) const { return static_cast<double>(sums >> 32) * gradient_unit_; }
  double curvature(Sums sums) const { return static_cast<std::uint32_t>(sums) * curvature_unit_; }
  double value(Sums sums) const { return gradient(sums) / (curvature(sums) + growth_.l2); }
  double merit(Sums sums) const { return gradient(sums) * value(sums); }

  Histogram histogram_of(std::span<const Member> members) const {
    Histogram histogram(size_);
    Sums* const bins = histogram.data();
    for (const auto [codes, sums] : members) {
      for (const auto [column, first_bin] : places_) bins[first_bin + codes[column]] += sums;
    }
    return histogram;
  }

  // Sends the first few of the `count` codes code_at(0), code_at(1), ... to the right.
  template <class CodeAt>
  void try_in_order(Place place, const Sums* bins, Sums total, std::size_t count, double handicap,
                    const CodeAt& code_at, Split& best) const {
    std::size_t chosen = 0;
    Sums right = 0;
    for (std::size_t k = 0; k < count; ++k) {
      if (bins[code_at(k)] == 0) continue;
      right += bins[code_at(k)];
      const Sums left = total - right;
      if (curvature(left) < least_in_a_leaf) break;
      const double both = merit(left) + merit(right) - handicap;
      if (both <= best.merit || curvature(right) < least_in_a_leaf) continue;
      best.merit = both;
      best.right = right;
      chosen = k + 1;
    }
    if (chosen == 0) return;
    best.node = {place.column};
    for (std::size_t k = 0; k < chosen; ++k) best.node.goes_right[code_at(k)] = 1;
  }

  // The best set of levels is a run of them in the order of their values (Fisher 1958). Sorting m
  // levels of pure noise gains about 2 m / pi, which is held against the category.
  void try_levels(Place place, const Sums* bins, Sums total, Split& best) const {
    std::vector<std::pair<double, std::size_t>> levels;
    for (std::size_t code = 0; code <= bins_.highest_code(place.column); ++code) {
      if (curvature(bins[code]) >= least_in_a_level) levels.emplace_back(value(bins[code]), code);
    }
    std::ranges::sort(levels);
    const std::size_t count = levels.size();
    const double handicap = 2 * static_cast<double>(count) / std::numbers::pi;
    try_in_order(
        place, bins, total, count, handicap, [&](std::size_t k) { return levels[k].second; }, best);
    try_in_order(
        place, bins, total, count, handicap,
        [&](std::size_t k) { return levels[count - 1 - k].second; }, best);
  }

  Split best_split(const Histogram& histogram, Sums total) const {
    Split best{merit(total) + 1e-9};
    for (const Place place : places_) {
      const Sums* const bins = &histogram[place.first_bin];
      const std::size_t highest = bins_.highest_code(place.column);
      if (bins_.is_category(place.column)) {
        try_levels(place, bins, total, best);
      } else {
        try_in_order(
            place, bins, total, highest, 0, [&](std::size_t k) { return highest - k; }, best);
      }
    }
    return best;
  }

  void settle(std::size_t node, Sums total) {
    while (node < tree_.nodes.size()) node = 2 * node + 1;
    tree_.leaves[node - tree_.nodes.size()] = growth_.rate * std::clamp(value(total), -10.0, 10.0);
  }

  void divide(std::size_t node, std::span<Member> members, Histogram histogram, Sums total) {
    const Split split = best_split(histogram, total);
    if (split.right == 0) return settle(node, total);
    tree_.nodes[node] = split.node;
    const std::array totals{total - split.right, split.right};
    if (2 * node + 1 >= tree_.nodes.size()) {
      for (const std::size_t side : {0, 1}) settle(2 * node + 1 + side, totals[side]);
      return;
    }
    std::size_t left = 0;
    for (Member& member : members) {
      const std::size_t goes_right = split.node.goes_right[member.codes[split.node.column]];
      std::swap(member, members[left]);
      left += 1 - goes_right;
    }
    const std::array parts{members.first(left), members.subspan(left)};
    const std::size_t small = parts[0].size() <= parts[1].size() ? 0 : 1;
    Histogram of_small = histogram_of(parts[small]);
    for (std::size_t bin = 0; bin < size_; ++bin) histogram[bin] -= of_small[bin];
    divide(2 * node + 1 + small, parts[small], std::move(of_small), totals[small]);
    divide(2 * node + 2 - small, parts[1 - small], std::move(histogram), totals[1 - small]);
  }

  const Bins& bins_;
  const Growth& growth_;
  std::vector<Place> places_;
  std::size_t size_ = 0;  // of a histogram
  double gradient_unit_ = 1e-300, curvature_unit_ = 1e-300;
  Tree tree_;
};

}  // namespace

Tree grow(const Bins& bins, const CodedRows& x, std::span<const Example> examples,
          std::span<const arma::uword> columns, const Growth& growth) {
  return Grower(bins, columns, growth).grown(x, examples);
}

}  // namespace propense::gbm
