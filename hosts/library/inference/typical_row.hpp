// What a row is compared with, column by column. It needs only what a model file holds, so a row
// has the same reasons at the fit and in any later table.
#pragma once

#include <string>
#include <vector>

#include "inference/probes.hpp"

namespace propense::inference {

// One of the user's columns set to another value.
struct Swap {
  std::int64_t column = 0;
  Entries own{}, other{};  // its encoded cells, before and after
  // The share of rows that have another value than this one, if the column has few values. Having
  // what nearly all rows have explains little.
  double weight = 1;
};

class TypicalRow {
 public:
  explicit TypicalRow(const fitting::Model& model);

  // Medians and commonest categories; zeros, of a sparse table.
  const Entries& entries() const { return entries_; }
  // A number goes to its median, and a category to a mixture of the other levels, by their shares.
  // Columns that this would not change are left out, and so are those that are not wanted.
  std::vector<Swap> swaps(const Entries& row, const std::vector<bool>& is_wanted) const;
  // Whether an encoded column is a word, or of a sparse table. Each of those is swapped for 0.
  bool is_apart(std::int64_t encoded) const {
    return encoder_.sparse_source() || encoder_.sources()[origins_[encoded]].is_text;
  }
  std::int64_t origin_of(std::int64_t encoded) const { return origins_[encoded]; }
  // The row's own cell in the user's terms: "age = 71 (typically 48)".
  std::string described(const Swap& swap) const;

  // A plausible other value of an encoded column, above or below the typical one. It is the typical
  // one if there is none on that side.
  double step(std::int64_t encoded, bool is_up) const;

 private:
  using Place = tables::Encoder::Place;

  Swap of_number(Swap swap) const;
  Swap of_category(Swap swap) const;

  const tables::Encoder& encoder_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> origins_;
  std::vector<Place> places_;
  std::vector<double> shares_;  // by encoded column: of the rows with that level, or 0 if unknown
  std::vector<std::vector<std::int64_t>> commonest_;  // by column: encoded levels, in that order
  Entries entries_;
};

}  // namespace propense::inference
