// Ways to divide and to sample the rows of a fit. A row of weight zero does not change what
// happens to the others.
#pragma once

#include <functional>

#include "propense/sdk/components.hpp"

namespace propense::numerics {

// The features, targets, weights and groups alone, which is what a posterior takes.
FitInput examples(const FitInput& data);
FitInput examples(const FitInput& data, const arma::uvec& rows);

struct Split {
  arma::uvec kept;
  arma::uvec held_out;
};

// The rows that have weight, outside and inside one of the folds that Context::folds dealt.
Split split_at(const FitInput& data, const arma::uvec& fold_of, arma::uword fold);

// Joins score(fold, that fold's rows) over the folds.
arma::vec scores_by_fold(const Features& x, const arma::uvec& fold_of,
                         const std::function<arma::vec(arma::uword, const Features&)>& score);

// `count` of 0..total-1, without replacement, in ascending order. All of them if count >= total.
arma::uvec random_subset(arma::uword total, arma::uword count, Random& random);

// `count` rows in ascending order, each as often as its share of the weight says, give or take one.
arma::uvec systematic_sample(const arma::vec& weight, arma::uword count, Random random);

// Out-of-sample scores from a child that is wanted for nothing else, and so may stay unfitted.
arma::vec held_out_scores(Child<LabelPosterior>& model, const FitInput& data);

}  // namespace propense::numerics
