// How much a row's words are like those of the known positives. Two linear scores are added, each
// in its deviations over the table:
// - a support vector machine with a squared hinge, in which the positives together weigh far more
//   than the negatives, as in ASReview. Rows that were read for their rank and failed are near
//   misses, and must not cancel the subject that they share with the positives.
// - each word's log ratio of the positives that have it to what the whole table would give.
// Values enter as their square roots, so that a short field, such as a title, does not drown a long
// one.
#pragma once

#include "columns.hpp"
#include "propense/sdk/context.hpp"

namespace propense {

struct WordScore {
  arma::vec weights;  // one for each column, or none
  double mean = 0;

  // `known` are rows of the table, each with its class and its weight. Returns every row's score,
  // with the mean 0 and the deviation 1. That of a known row is nearly as without its own class.
  arma::vec fit(const Context& context, const Features& table, const Columns& columns,
                const arma::uvec& known, const arma::vec& is_positive, const arma::vec& weight);
  arma::vec score(const Features& x) const;
};

}  // namespace propense
