// One step of Newton's method on the log loss, as a tree. With G and H the sums over a node of
// weight (target - p) and weight p (1 - p), its value is G / (H + l2) and its merit G^2 / (H + l2).
#pragma once

#include "tree.hpp"

namespace propense::gbm {

struct Growth {
  std::int64_t depth = 5;
  double rate = 0.15;
  double l2 = 5;
};

struct Example {
  std::uint32_t row;
  double gradient, curvature;
};

// Splits on `columns` alone.
Tree grow(const Bins& bins, const CodedRows& x, std::span<const Example> examples,
          std::span<const arma::uword> columns, const Growth& growth);

}  // namespace propense::gbm
