#include "tables/encoding/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {
namespace {

bool is_in_a_word(utf8proc_int32_t character) {
  const auto category = utf8proc_category(character);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

// These scripts put no spaces between words.
bool is_a_word(utf8proc_int32_t character) {
  return (character >= 0x3040 && character <= 0x9fff) ||
         (character >= 0x20000 && character < 0x40000);
}

}  // namespace

std::vector<std::string> words_of(std::string_view text) {
  const std::string plain = folded(text);
  std::vector<std::string> words;
  bool goes_on = false;
  for (std::string_view rest = plain; !rest.empty();) {
    utf8proc_int32_t character = 0;
    const auto length = std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                            std::ssize(rest), &character));
    const bool is_inside = is_in_a_word(character);
    if (is_inside && (!goes_on || is_a_word(character))) words.emplace_back();
    if (is_inside) words.back() += rest.substr(0, length);
    goes_on = is_inside && !is_a_word(character);
    rest.remove_prefix(length);
  }
  return words;
}

std::int64_t learn_words(std::span<const std::string> texts, std::span<const double> counts,
                         double rows, std::vector<std::string>& words,
                         std::vector<double>& rarities) {
  std::unordered_map<std::string, double> rows_with_word;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    if (counts[k] == 0) continue;
    auto own = words_of(texts[k]);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (auto& word : own) rows_with_word[std::move(word)] += counts[k];
  }
  std::erase_if(rows_with_word, [](const auto& entry) { return entry.second < 2; });
  std::vector<std::pair<std::string, double>> kept(rows_with_word.begin(), rows_with_word.end());
  std::ranges::sort(kept, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  kept.resize(std::min<std::size_t>(kept.size(), limits::words));
  std::ranges::sort(kept);
  double entries = 0;
  for (auto& [word, count] : kept) {
    words.push_back(std::move(word));
    rarities.push_back(1 + std::log((1 + rows) / (1 + count)));
    entries += count;
  }
  return std::llround(entries);
}

std::vector<WordValue> word_values(std::string_view text, std::span<const std::string> words,
                                   std::span<const double> rarities) {
  auto own = words_of(text);
  std::ranges::sort(own);
  std::vector<WordValue> values;
  double squares = 0;
  for (auto first = own.begin(), end = first; first != own.end(); first = end) {
    end = std::upper_bound(first, own.end(), *first);
    const auto found = std::ranges::lower_bound(words, *first);
    if (found == words.end() || *found != *first) continue;
    const auto word = found - words.begin();
    values.push_back({word, (1 + std::log(static_cast<double>(end - first))) * rarities[word]});
    squares += values.back().value * values.back().value;
  }
  for (WordValue& entry : values) entry.value /= std::sqrt(std::max(squares, 1.0));
  return values;
}

}  // namespace propense::tables
