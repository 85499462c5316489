// Tables with several rows for a case. Some give its label on one of them, and leave the rest
// blank.
#pragma once

#include <unordered_set>

#include "tables/dataset.hpp"

namespace propense::tables {

// Unless the rows have groups, those that share an id become one, with a warning.
Notices group_repeated_ids(Dataset& data);

// In these, a blank label is NaN, and a case is a group or else an id, by its name_code.
using Cases = std::unordered_set<double>;

// Whether no case has two labels, and the one that it has stands out from its blanks: by being
// written as a no too, or by always coming first.
bool has_one_label_per_case(const Dataset& data);

void add_labeled_cases(const Dataset& data, Cases& labeled);

// A blank becomes 1 in these cases, and 0 in others. Returns how many became 1.
std::int64_t fill_blank_labels(Dataset& data, const Cases& labeled);

}  // namespace propense::tables
