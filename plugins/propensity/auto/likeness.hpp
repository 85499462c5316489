// Ranks documents by their likeness to a handful of known ones: Rocchio's method, with the nearest
// unlabeled documents as further feedback. A classifier needs more labels than that to do as well.
#pragma once

#include "propense/sdk/components.hpp"

namespace propense::stack {

class Likeness {
 public:
  // Whether the columns are like words: many, rare and never negative.
  static bool suits(const Features& x);

  void fit(const FitInput& data);
  bool is_fitted() const { return !direction_.is_empty(); }
  // In standard deviations of the training rows.
  arma::vec operator()(const Features& x) const;

  void state(Archive& archive);

 private:
  template <class Visit>
  void for_each_word(const Features& x, arma::uword row, const Visit& visit) const;
  arma::vec mean_of(const Features& x, const arma::vec& weight) const;

  arma::vec rarity_;
  arma::vec direction_;
};

}  // namespace propense::stack
