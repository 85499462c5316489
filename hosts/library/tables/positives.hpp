// Known positives that come in a table of their own.
#pragma once

#include <filesystem>

#include "tables/dataset.hpp"
#include "tables/encoder.hpp"

namespace propense::tables {

// Where the file's ids are the table's, they label it. Otherwise its rows are stacked below, and a
// design that `spec` leaves unstated becomes case-control. Ids that match in part are refused.
void add_positives(Dataset& data, DataSpec& spec, const std::filesystem::path& file,
                   runtime::ThreadPool& pool);

// `positives` has the features that `encoder` was fitted to, which are those of `data`.
void stack_positives(Dataset& data, DataSpec& spec, Dataset positives, const Encoder& encoder);

}  // namespace propense::tables
