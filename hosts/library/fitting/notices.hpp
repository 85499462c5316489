// What a table shows of how it was drawn, and its user did not say.
#pragma once

#include "fitting/fit.hpp"
#include "notices/notice.hpp"

namespace propense::fitting {

Notices notices(const Fit& fit);

}  // namespace propense::fitting
