// What is known of each row besides its features.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tables/data_spec.hpp"

namespace propense::tables {

// Each is empty, or has one value a row.
struct RowFacts {
  using Values = std::vector<double>;

  Values label{}, truth{};        // 0 or 1
  Values verified{};              // 0, 1, or NaN if nobody checked
  Values verified_probability{};  // that it had of being checked: in (0, 1], or NaN
  Values frequency{};             // how many alike rows it stands for

  RowFacts select(std::span<const std::int64_t> rows) const;
  void append(const RowFacts& more);
  // Of one value a row, over the rows that the table stands for.
  double mean(std::span<const double> values) const;
};

// What the cells of a role's column may hold.
enum class Cells { label, truth, answer, probability };

constexpr bool is_yes_or_no(Cells cells) { return cells <= Cells::answer; }

struct Role {
  const char* key;  // in the `data` section, and with "--" in front on the command line
  Cells cells;
  RowFacts::Values RowFacts::*values;
  std::string DataSpec::*column;
};

// Settings, readers, `inspect`, subsets and tables in memory all go by this list.
inline constexpr auto roles = std::to_array<Role>({
    {"label", Cells::label, &RowFacts::label, &DataSpec::label},
    {"truth", Cells::truth, &RowFacts::truth, &DataSpec::truth},
    {"verified", Cells::answer, &RowFacts::verified, &DataSpec::verified},
    {"verified_probability", Cells::probability, &RowFacts::verified_probability,
     &DataSpec::verified_probability},
});

}  // namespace propense::tables
