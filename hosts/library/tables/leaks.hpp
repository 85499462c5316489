// Columns that follow from being labeled, such as a dose or a closing date. Beside one, a model
// takes nearly every positive to be labeled already.
#pragma once

#include "tables/dataset.hpp"

namespace propense::tables {

// Takes them from the features, each with a notice. Without labels, only a copy of the truth goes.
void leave_out_leaks(Dataset& data, const DataSpec& spec, runtime::ThreadPool& pool);

}  // namespace propense::tables
