#pragma once

#include "propense/sdk/components.hpp"

namespace propense::common {

// A model that keeps R- from falling below 0 by itself, as `mlp` does, reports under this name how
// many of its steps did so.
inline constexpr const char* corrective_steps = "corrective_steps";

// Fits `model` to minimise R+ + max(0, R-), where R+ = sum positive_weight (-log y) and
// R- = sum negative_weight (-log(1 - y)), and negative weights may be below zero.
//
// That is the maximum, over m in [0, 1], of the minimum of R+ + m R-, and each of those is an
// ordinary fit to targets that may exceed 1. So m = 1 if that leaves R- >= 0, and otherwise
// bisection finds the m at which R- = 0. Returns m, which is 1 for a model that corrects itself.
double fit_clipped_risk(Child<LabelPosterior>& model, const Features& x,
                        const arma::vec& positive_weight, const arma::vec& negative_weight);

}  // namespace propense::common
