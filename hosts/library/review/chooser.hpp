#pragma once

#include "inference/hidden_list.hpp"
#include "review/draw.hpp"

namespace propense::review {

// The pipeline's chooser for each order's goal. It borrows its arguments. Candidates past the fit's
// rows are the `leaders` of the whole table.
Chooser chooser_of(const fitting::Fit& fit, Notices* warnings = nullptr,
                   std::span<const inference::HiddenList::Row> leaders = {});

}  // namespace propense::review
