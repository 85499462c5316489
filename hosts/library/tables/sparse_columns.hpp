// Tables that are mostly zeros, from LIBSVM files and sparse matrices.
#pragma once

#include <span>
#include <utility>

#include "tables/readers/layout.hpp"

namespace propense::tables {

using SparseEntry = std::pair<std::int64_t, double>;  // a column and its value

// The entries may come in any order.
void add_sparse_row(runtime::Matrix& x, std::span<SparseEntry> entries);
void append_sparse_rows(runtime::Matrix& x, const runtime::Matrix& more);

// Removes the entries of these columns. The others keep their places.
void clear_columns(runtime::Matrix& sparse, const std::vector<std::int64_t>& columns);

// The place of the column that is called "column7" or "7" in a sparse table without names.
std::int64_t numbered_column(std::string_view name, std::int64_t first_index, std::int64_t width,
                             std::string_view purpose);

// Of a LIBSVM file's columns, if the user or the model that scores it tells.
std::optional<std::int64_t> known_first_index(const DataSpec& spec, const Encoder* encoder);

// Gives `table` the entries as its features, less the columns that are ignored or have roles.
void set_sparse_features(Table& table, runtime::Matrix entries, const Layout& layout,
                         const DataSpec& spec, const Encoder* encoder);

}  // namespace propense::tables
