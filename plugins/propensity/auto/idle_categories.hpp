// A category of many levels that says nothing of the label only adds noise to the scores, and noisy
// scores level out too early.
#pragma once

#include "propense/sdk/components.hpp"

namespace propense::stack {

// The columns of such categories, in ascending order. Never all columns.
arma::uvec idle_categories(const FitInput& data);

}  // namespace propense::stack
