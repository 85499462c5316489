#include "tables/encoding/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <utility>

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

// The words are runs of letters and digits, in folded case, and each is followed by one space.
std::string spaced_words(std::string_view text) {
  const std::string plain = folded(text);
  std::string words;
  bool goes_on = false;
  for (std::string_view rest = plain; !rest.empty();) {
    utf8proc_int32_t character = 0;
    const auto length = std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                            std::ssize(rest), &character));
    if (goes_on && (!is_in_a_word(character) || is_a_word(character))) words += ' ';
    goes_on = is_in_a_word(character);
    if (goes_on) words += rest.substr(0, length);
    if (goes_on && is_a_word(character)) {
      words += ' ';
      goes_on = false;
    }
    rest.remove_prefix(length);
  }
  return goes_on ? words + ' ' : words;
}

// Calls visit(term, is_pair) for each word, and then for the pair that ends with it.
template <class Visit>
void for_each_term(std::string_view text, const Visit& visit) {
  const std::string spaced = spaced_words(text);
  const std::string_view words = spaced;
  for (std::size_t last = 0, first = 0; first < words.size();) {
    const std::size_t end = words.find(' ', first);
    visit(words.substr(first, end - first), false);
    if (first > 0) visit(words.substr(last, end - last), true);
    last = std::exchange(first, end + 1);
  }
}

struct Counted {
  std::string term;
  double rows = 0;
};

void keep_commonest(std::vector<Counted>& terms) {
  std::erase_if(terms, [](const Counted& own) { return own.rows < 2; });
  if (std::ssize(terms) <= limits::words) return;
  std::ranges::nth_element(terms, terms.begin() + limits::words, [](const auto& a, const auto& b) {
    return std::tie(b.rows, a.term) < std::tie(a.rows, b.term);
  });
  terms.resize(limits::words);
}

}  // namespace

std::int64_t learn_terms(std::span<const std::string> texts, std::span<const double> counts,
                         double rows, Encoder::Source& source) {
  std::unordered_map<std::string, std::uint32_t> number_of;
  std::vector<Counted> words;
  // Most pairs occur once, so they are not spelled out until they are counted. By first word: the
  // second word, and the text.
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> followers;
  std::vector<std::size_t> last_text;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    if (counts[k] == 0) continue;
    std::uint32_t before = 0;
    std::uint32_t number = 0;
    for_each_term(texts[k], [&](std::string_view term, bool is_pair) {
      if (is_pair) return followers[before].push_back({number, k});
      const auto [found, is_new] = number_of.try_emplace(std::string(term), words.size());
      if (is_new) {
        words.push_back({found->first});
        followers.emplace_back();
        last_text.push_back(texts.size());
      }
      before = std::exchange(number, found->second);
      if (std::exchange(last_text[number], k) != k) words[number].rows += counts[k];
    });
  }
  std::vector<Counted> pairs;
  for (std::size_t first = 0; first < words.size(); ++first) {
    auto own = std::move(followers[first]);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (auto next = own.begin(); next != own.end();) {
      const std::uint32_t second = next->first;
      double count = 0;
      for (; next != own.end() && next->first == second; ++next) count += counts[next->second];
      if (count >= 2) pairs.push_back({words[first].term + ' ' + words[second].term, count});
    }
  }
  keep_commonest(words);
  keep_commonest(pairs);
  std::ranges::move(pairs, std::back_inserter(words));
  std::ranges::sort(words, {}, &Counted::term);
  const auto rarity = [&](double count) { return 1 + std::log((1 + rows) / (1 + count)); };
  source.rarity_of_others = std::max(1.0, rarity(1));
  double entries = 0;
  for (auto& [term, count] : words) {
    source.levels.push_back(std::move(term));
    source.indicators.push_back(rarity(count));
    entries += count;
  }
  return std::llround(entries);
}

Vocabulary::Vocabulary(const Encoder::Source& source)
    : source_(source), place_of_(source.levels.size()) {
  for (std::int64_t place = 0; const auto& term : source.levels) place_of_.emplace(term, place++);
}

std::vector<TermValue> Vocabulary::values(std::string_view text) const {
  std::vector<std::int64_t> own;
  double squares = 0;
  for_each_term(text, [&](std::string_view term, bool) {
    if (const auto found = place_of_.find(term); found != place_of_.end()) {
      own.push_back(found->second);
    } else {
      squares += source_.rarity_of_others * source_.rarity_of_others;
    }
  });
  std::ranges::sort(own);
  std::vector<TermValue> values;
  for (auto first = own.begin(), end = first; first != own.end(); first = end) {
    end = std::upper_bound(first, own.end(), *first);
    const double count = static_cast<double>(end - first);
    values.push_back({*first, (1 + std::log(count)) * source_.indicators[*first]});
    squares += values.back().value * values.back().value;
  }
  for (TermValue& entry : values) entry.value /= std::sqrt(std::max(squares, 1.0));
  return values;
}

}  // namespace propense::tables
