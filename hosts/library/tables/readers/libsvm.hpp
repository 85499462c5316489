// LIBSVM's format: on each line a leading number, then index:value for the entries that are not 0.
#pragma once

#include <string_view>

#include "tables/readers/raw_rows.hpp"

namespace propense::tables {

bool looks_like_libsvm(std::string_view start);

// Whether every line starts as XGBoost may write it: with label:weight, and no other leading
// number.
bool looks_like_label_weights(std::string_view start);

struct LibsvmRecord {
  std::string_view leading;  // may be left out in a file to be scored
  std::string_view entries;

  // Drops a comment.
  explicit LibsvmRecord(std::string_view line);
  bool is_blank() const { return leading.empty() && entries.empty(); }
};

// The leading numbers become the words of column 0. Indices are kept as written, and must be at
// least `least_index`.
void parse_libsvm(const Chunk& chunk, const Layout& layout, std::int64_t least_index,
                  std::string_view source, ParsedChunk& parsed);

}  // namespace propense::tables
