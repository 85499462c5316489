// Where a column that bears on labeling alone has no labels at all, such as the newest dates or a
// site that never labels. No logistic curve follows such a cliff, so e is set to 0 there, and those
// rows teach nothing about the class.
#pragma once

#include "propense/sdk/components.hpp"

namespace propense::stack {

class UnlabeledRegions {
 public:
  // Searches the columns that were named for the propensity and not for the class.
  void find(const FitInput& data);

  bool is_empty() const { return columns_.is_empty(); }
  // That bound a region; one may be there twice.
  const arma::uvec& columns() const { return columns_; }
  // A flag for each row.
  arma::uvec hold(const Features& x) const;

  void state(Archive& archive);

 private:
  arma::uvec columns_;
  arma::vec lows_, highs_;  // the labeled values on either side of each region
};

}  // namespace propense::stack
