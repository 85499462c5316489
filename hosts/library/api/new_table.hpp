#pragma once

#include "fitting/model.hpp"
#include "notices/notice.hpp"

namespace propense::detail {

// The JSON of estimate_file and Model::estimate. `seen` is of the columns of the model's profile.
std::string estimate_text(const fitting::Model& model, std::span<const double> p_positive,
                          std::span<const double> counts, const fitting::Moments& seen,
                          Notices warnings);

}  // namespace propense::detail
