// Columns that follow from being labeled, such as a dose or a closing date. Beside one, a model
// takes nearly every positive to be labeled already.
#pragma once

#include "tables/dataset.hpp"

namespace propense::tables {

// Whether the user has asked for the column as a feature, whatever it seems to give away.
bool is_wanted(const DataSpec& spec, const std::string& column);

// Takes them from the features, each with a notice. Without labels, only a copy of the truth goes.
void leave_out_leaks(Dataset& data, const DataSpec& spec, runtime::ThreadPool& pool);

}  // namespace propense::tables
