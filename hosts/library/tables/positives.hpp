// Known positives that come in a table of their own.
#pragma once

#include <filesystem>

#include "tables/dataset.hpp"

namespace propense::tables {

// Where the file's ids are the table's, they label it. Otherwise its rows are stacked below, and a
// design that `spec` leaves unstated becomes case-control. Ids that match in part are refused.
// The frames of positives in `spec`, if any, are read in place of the file.
void add_positives(Dataset& data, DataSpec& spec, const std::filesystem::path& file,
                   runtime::ThreadPool& pool);

}  // namespace propense::tables
