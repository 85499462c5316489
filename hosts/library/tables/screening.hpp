// Which columns are fit to be features.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "notices/notice.hpp"
#include "tables/dataset.hpp"

namespace propense::tables {

// Why a fit should not learn from the column, or nothing. `declared` means that the user gave its
// type; `index` that it is a first column without a name.
std::string reason_to_leave_out(const Column& column, bool declared, bool index = false);

std::string left_out_warning(const Column& column);

// Adds the column to the table's features, or with a warning to those left out.
void place_column(Table& table, Column column, Notices& warnings);

// The place of the column that is called "column7" or "7" in a sparse table without names.
std::int64_t numbered_column(std::string_view name, std::int64_t first_index, std::int64_t width,
                             std::string_view purpose);

// Removes the entries of these columns. The others keep their places.
void clear_columns(runtime::Matrix& sparse, const std::vector<std::int64_t>& columns);

// Unless the rows have groups, those that share an id become one, with a warning.
Notices group_repeated_ids(Dataset& data);

// Of each number that looks like a code for no data.
Notices code_warnings(const Table& features, runtime::ThreadPool& pool);

// Of each feature that gives the label away: a copy of it, or a counter in a table sorted by it.
Notices leak_warnings(const Table& features, const std::vector<double>& label,
                      runtime::ThreadPool& pool);

}  // namespace propense::tables
