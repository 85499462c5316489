#pragma once

#include "inference/summary.hpp"
#include "report/templates.hpp"

namespace propense::report {

// What every text and page of a fit is written from: the figures of summary.json, so that none can
// disagree with another, and the flags that choose among sentences.
View view_of(const inference::Summary& summary);

View view_of(const inference::Reading& reading);

// Parts of summary.json. The first is all of it but the texts and what the components report.
View figures_of(const inference::Summary& summary);
View agreement_of(const fitting::Fit& fit);
View pair_of(const std::optional<statistics::Interval>& ends);

}  // namespace propense::report
