// Ways to divide and to sample the rows of a fit. A row of weight zero does not change what
// happens to the others.
#pragma once

#include <functional>

#include "propense/sdk/components.hpp"

namespace propense::numerics {

// The features, targets and weights alone, which is what a posterior takes.
FitInput examples(const FitInput& data);
FitInput examples(const FitInput& data, const arma::uvec& rows);

// A random fold for each row, such that every fold gets its share of the targets that are 1 and of
// those that are 0. With fewer rows than folds, the last folds are unused.
arma::uvec stratified_folds(const FitInput& data, arma::uword folds, Random random);

struct Split {
  arma::uvec kept;
  arma::uvec held_out;
};

// The rows that have weight, outside and inside one fold.
Split split_at(const FitInput& data, const arma::uvec& fold_of, arma::uword fold);

// Joins score(fold, that fold's rows) over the folds.
arma::vec scores_by_fold(const Features& x, const arma::uvec& fold_of,
                         const std::function<arma::vec(arma::uword, const Features&)>& score);

// Holds out a stratified share of the rows. Throws InputError, naming the parameter `hold_out` and
// a value that works, unless both parts get a target above 0.
Split hold_out(const FitInput& data, double share, Random random);

// `count` of 0..total-1, without replacement, in ascending order. All of them if count >= total.
arma::uvec random_subset(arma::uword total, arma::uword count, Random& random);

// `count` rows in ascending order, each as often as its share of the weight says, give or take one.
arma::uvec systematic_sample(const arma::vec& weight, arma::uword count, Random random);

// Out-of-sample scores from a child that is wanted for nothing else, and so may stay unfitted.
arma::vec held_out_scores(Child<LabelPosterior>& model, const FitInput& data);

}  // namespace propense::numerics
