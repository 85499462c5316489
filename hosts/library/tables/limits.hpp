// Sizes past which a table is refused. docs/tables.md states them.
#pragma once

#include <cstdint>

namespace propense::tables::limits {

inline constexpr std::size_t cell_bytes = 1 << 20;
inline constexpr std::size_t record_bytes = 16 << 20;
inline constexpr std::size_t copied_bytes = 1 << 30;  // of a piped file, for a reader plugin
inline constexpr std::size_t description_bytes = 256 << 20;
inline constexpr std::size_t problems = 20;  // that are told in one run
inline constexpr std::int64_t columns = 100'000;
inline constexpr std::int64_t sparse_columns = 20'000'000;
inline constexpr std::int64_t guessed_levels = 1'000;  // past this, the column is left out
inline constexpr std::int64_t levels = 100'000;        // of a column that is declared a category
// Of a column of text, and as many pairs of them; the rarest are left out.
inline constexpr std::int64_t words = 100'000;

}  // namespace propense::tables::limits
