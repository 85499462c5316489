// Free text as TF-IDF: a word that a text has c times gets (1 + log c) times the word's rarity, and
// each text's values are then brought to a length of 1.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/table.hpp"

namespace propense::tables {

// Runs of letters and digits, in folded case. A Chinese or Japanese character is a word by itself.
std::vector<std::string> words_of(std::string_view text);

// The words that at least two rows have, in sorted order, each with 1 + log((1 + rows) / (1 + rows
// that have it)). `counts` says how many rows have each of the texts. Returns the entries of them
// all.
std::int64_t learn_words(std::span<const std::string> texts, std::span<const double> counts,
                         double rows, std::vector<std::string>& words,
                         std::vector<double>& rarities);

struct WordValue {
  std::int64_t word;
  double value;
};

// In the order of `words`. Others are passed over.
std::vector<WordValue> word_values(std::string_view text, std::span<const std::string> words,
                                   std::span<const double> rarities);

}  // namespace propense::tables
