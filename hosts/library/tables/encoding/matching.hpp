// Finding the training table's columns and levels in another table.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "tables/encoder.hpp"

namespace propense::tables {

// Of a matrix whose columns go by position.
void expect_width(std::int64_t found, std::int64_t expected);

class MatchedColumns {
 public:
  // `unnamed_width` is that of a training matrix without names, else 0. Throws InputError for a
  // column that is absent or of another kind.
  MatchedColumns(const std::vector<Encoder::Source>& sources, std::int64_t unnamed_width,
                 const Table& table);

  // For the source at that place, and of its kind.
  const Column& operator[](std::size_t source) const { return *columns_[source]; }

 private:
  const Column& of_kind(const Column& column, const Encoder::Source& source);

  std::vector<const Column*> columns_;
  std::deque<Column> converted_;
};

inline constexpr std::int32_t new_level = -2;

// For each level of `column`, its place among those of `source`, or `new_level`.
std::vector<std::int32_t> match_levels(const Encoder::Source& source, const Column& column,
                                       bool match_case, DecimalMark decimal);

// For each column of a sparse table, its place in training, or -1; the last may be left out.
std::vector<std::int64_t> match_sparse_columns(const Encoder::SparseSource& source,
                                               const Table& table);

}  // namespace propense::tables
