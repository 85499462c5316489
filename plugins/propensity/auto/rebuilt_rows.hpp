// Features that are made from others, row by row. Sparse stays sparse.
#pragma once

#include "propense/sdk/features.hpp"

namespace propense::stack {

class RebuiltRows {
 public:
  // Entry (i, j) of x, times factors[j], is added to entry (i, places[j]).
  RebuiltRows(const Features& x, const arma::vec& factors, const arma::uvec& places,
              arma::uword width);
  // Every entry times one factor.
  RebuiltRows(const Features& x, double factor);
  RebuiltRows(const RebuiltRows&) = delete;
  RebuiltRows& operator=(const RebuiltRows&) = delete;

  const Features& features() const { return features_; }

 private:
  std::vector<double> values_;
  std::vector<std::int64_t> row_starts_{0}, columns_;
  Features features_;
};

}  // namespace propense::stack
