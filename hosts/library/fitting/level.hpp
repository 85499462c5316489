// From a method's own scores to the count of hidden positives: by the method's assumption, a given
// prevalence, or answers.
#pragma once

#include "fitting/fit.hpp"

namespace propense::fitting {

// In the population, from whichever of it and the label frequency the user knows.
std::optional<double> given_prevalence(const PipelineSpec& spec, const StudyDesign& design);

// A method with two free factors can meet a prevalence by letting e do the work of y, and its
// ranking is then lost. If a fit that is not told ranks the labels better, that one is kept, and
// only its level is moved.
void keep_the_ranking(Fit& fit);

// From its own scores and warnings, and its draws, to all else that the fit says.
void settle(Fit& fit);

}  // namespace propense::fitting
