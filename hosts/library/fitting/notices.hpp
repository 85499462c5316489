#pragma once

#include "fitting/fit.hpp"

namespace propense::fitting {

// What the table shows of how it was drawn, and its user did not say; and scores that tell nothing.
void add_notices_of(Fit& fit);

}  // namespace propense::fitting
