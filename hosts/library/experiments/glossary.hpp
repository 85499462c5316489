// What the names in results.html mean. Components speak for themselves, through their declarations.
#pragma once

#include <span>
#include <string>

#include "experiments/comparison.hpp"

namespace propense::experiments {

// Plain text. One sentence on what is measured.
std::string_view meaning_of(const Metric& metric);
// "higher is better"
std::string_view direction_of(const Metric& metric);

// HTML: how the labels of one family, at `members` of the plan's, came about, with the parameters.
std::string labels_html(const Plan& plan, std::span<const std::size_t> members);

// HTML: the methods, the metrics that `tables` have, and the terms of the page.
std::string glossary_html(const Plan& plan, std::span<const Comparison> tables);

}  // namespace propense::experiments
