// How well a method does on held-out rows, judged by their labels alone. Higher is better.
#pragma once

#include "propense/sdk/fit_input.hpp"

namespace propense::selection {

// The chance that a labeled row outscores an unlabeled one. With a constant e it is a rising linear
// function of the true AUC.
double proxy_auc(const arma::vec& y, const FitInput& rows);

// 2 pi P(called positive | labeled) + P(called negative) - pi. With a constant e and the right
// prevalence pi, its expectation is the true accuracy.
double proxy_accuracy(const arma::vec& y, const FitInput& rows, double prevalence);

// The mean log likelihood of the labels, if h is their chance.
double label_likelihood(const arma::vec& h, const FitInput& rows);

}  // namespace propense::selection
