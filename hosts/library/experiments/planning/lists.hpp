// The readers of an experiment's lists. Each needs what those above it have put in the plan.
#pragma once

#include "experiments/planning/section.hpp"

namespace propense::experiments {

void read_methods(const Section& section, Plan& plan);
void read_data(const Section& section, Plan& plan);
void read_labels(const Section& section, Plan& plan);
void read_review(const Section& section, Plan& plan);
void read_reference(const Section& section, Plan& plan);
void read_metrics(const Section& section, Plan& plan);

// Whether the experiment runs on the labels that a table comes with.
bool runs_own_labels(const Section& section);

}  // namespace propense::experiments
