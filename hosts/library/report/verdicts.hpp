// The sentences that the terminal and the page have in common, as plain text.
#pragma once

#include <string>

#include "inference/summary.hpp"

namespace propense::report {

// "1,200 to 4,800"
std::string counts_between(const statistics::Interval& ends);

// "the rows", or what a weighted or case-control table stands for.
std::string whole_of(const fitting::Fit& fit);

// Completes "Labeling ...". Only checked rows can speak against a bias.
std::string bias_verdict(const inference::Summary& summary);

// What further checks would buy, or nothing if no row is left.
std::string outlook_of(const inference::Summary& summary);

// For a fit to a sample of its table.
std::string sampling_note(const fitting::Fit& fit);

}  // namespace propense::report
