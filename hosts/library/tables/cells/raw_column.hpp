// A column as it is read, before its type is known.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "tables/text_list.hpp"

namespace propense::tables {

// Gives each distinct text a code: 0, 1, ... in the order of first sight.
class Dictionary {
 public:
  std::int32_t code(std::string_view text);
  std::int32_t find(std::string_view text) const;  // negative if it has no code
  std::int64_t size() const { return texts_.size(); }
  std::size_t bytes() const { return texts_.bytes(); }
  std::string_view operator[](std::int64_t code) const { return texts_[code]; }

  // What the function makes of each text, by its code.
  template <class Function>
  auto mapped(const Function& function) const {
    std::vector<decltype(function(std::string_view()))> results;
    results.reserve(size());
    for (std::int64_t code = 0; code < size(); ++code) results.push_back(function(texts_[code]));
    return results;
  }

 private:
  std::size_t slot_of(std::string_view text) const;

  TextList texts_;
  std::vector<std::int32_t> slots_;  // an open hash table of codes; -1 is free
};

// A cell is one double: a number, a plain NaN if blank, or a NaN that carries the code of a word.
// So a file is read once, at 8 bytes a cell, and every row has a say in the type of its column.
inline constexpr double blank_cell = std::numeric_limits<double>::quiet_NaN();

inline double word_cell(std::int32_t code) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(blank_cell) + code + 1);
}

// Negative for a number or a blank.
inline std::int32_t word_code(double cell) {
  const auto payload =
      std::bit_cast<std::uint64_t>(cell) - std::bit_cast<std::uint64_t>(blank_cell);
  return payload >> 31 == 0 ? static_cast<std::int32_t>(payload) - 1 : -1;
}

// Replaces each word by the cell that is listed for its code.
void recode(std::span<double> cells, std::span<const double> by_code);

struct RawColumn {
  std::vector<double> cells{};
  Dictionary words{};
  std::int64_t words_polled = 0;  // for the decimal mark
  bool too_varied = false;        // it held so many different words that it was thrown away

  // `more` is coded by `more_words`, which may be null if it has none.
  void append(std::span<const double> more, const Dictionary* more_words);
};

}  // namespace propense::tables
