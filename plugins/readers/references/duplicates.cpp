// Which references are one paper, as several databases gave it. Taking two papers for one would
// hide one of them from a reviewer, so a title alone is not enough where anything speaks against
// it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>

#include "kit/protocol.hpp"
#include "references/reference.hpp"

namespace propense::readers {
namespace {

using Words = std::vector<std::string>;

// Without letter case, punctuation or markup such as <i>.
Words words_of(const std::string& written) {
  const std::string text = name_key(written);
  Words words(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto ahead = std::string_view(text).substr(at, 7);
    const std::size_t markup =
        byte == '<' && ahead.find(' ') > ahead.find('>') ? ahead.find('>') : 0;
    // Typographic dashes, quotes and spaces.
    const std::size_t mark = ahead.starts_with("\xe2\x80") ? 2 : byte == 0xc2 ? 1 : 0;
    at += markup + mark + (ahead.starts_with("&amp;") ? 4 : 0);
    if (mark == 0 && (byte >= 0x80 || std::isalnum(byte) != 0)) {
      words.back() += static_cast<char>(byte);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string letters_of(const Words& words) { return fmt::to_string(fmt::join(words, "")); }

struct Paper {
  explicit Paper(const Reference& reference)
      : title(words_of(reference.title())),
        doi(reference.doi()),
        pmid(reference.joined({"PMID"})),
        year(reference.year()) {
    const std::string authors = reference.authors();
    first_author = words_of(authors.substr(0, authors.find(';')));
    std::erase_if(first_author, [](const std::string& word) { return word.size() < 2; });
    // One database writes Müller and another Muller or Mueller.
    for (std::string word : first_author) {
      std::erase_if(word, [](unsigned char byte) {
        return byte >= 0x80 ||
               std::string_view("aeiouy").find(static_cast<char>(byte)) != std::string_view::npos;
      });
      consonants.push_back(std::move(word));
    }
    letters = letters_of(title.empty() ? words_of(reference.abstract()) : title);
  }

  bool is_same(const Paper& other) const {
    const auto differ = [&](std::string Paper::*part) {
      return !(this->*part).empty() && !(other.*part).empty() && this->*part != other.*part;
    };
    if (!pmid.empty() && pmid == other.pmid) return true;
    constexpr std::size_t telling_words = 5;  // unlike "Editorial" or "Reply to the editor"
    const bool has_other_author =
        !consonants.empty() && !other.consonants.empty() &&
        std::ranges::find_first_of(consonants, other.consonants) == consonants.end();
    // The abstracts of a conference may all have the DOI of its volume.
    if (!doi.empty() && doi == other.doi) {
      if (has_other_author) return letters == other.letters && title.size() >= telling_words;
      return 3 * shared_words(other) >= 2 * std::ssize(std::min(title, other.title, is_shorter));
    }
    if (letters.empty() || letters != other.letters || differ(&Paper::doi) ||
        differ(&Paper::pmid) || has_other_author)
      return false;
    // A paper may be online a year before it is printed.
    if (differ(&Paper::year) && std::abs(std::stoi(year) - std::stoi(other.year)) > 1) return false;
    return title.size() >= telling_words ||
           (year == other.year && first_author == other.first_author) ||
           std::ranges::find_first_of(first_author, other.first_author) != first_author.end();
  }

  static bool is_shorter(const Words& one, const Words& other) { return one.size() < other.size(); }

  std::int64_t shared_words(const Paper& other) const {
    if (letters == other.letters) return std::ssize(title);
    const std::set<std::string_view> theirs(other.title.begin(), other.title.end());
    return std::ranges::count_if(title, [&](const auto& word) { return theirs.contains(word); });
  }

  Words title, first_author, consonants;
  std::string letters, doi, pmid, year;
};

// FNV-1a, which is the same on every machine.
std::string digest_of(std::string_view text) {
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const unsigned char byte : text) digest = (digest ^ byte) * 0x100000001b3;
  return fmt::format("{:010x}", (digest ^ digest >> 40) & 0xff'ffff'ffff);
}

// For each reference, the first of its duplicates.
std::vector<std::size_t> first_copies(std::vector<Paper>& papers) {
  constexpr std::size_t most_compared = 500;
  std::vector<std::size_t> first;
  std::unordered_map<std::string, std::vector<std::size_t>> earlier;
  for (const Paper& own : papers) {
    const std::size_t place = first.emplace_back(first.size());
    for (const auto& key : {own.pmid, own.doi, own.letters}) {
      if (key.empty()) continue;
      auto& alike = earlier[key];
      for (const auto other : alike) {
        const std::string& known_doi = papers[first[other]].doi;
        const bool fits =
            own.doi.empty() || known_doi.empty() || own.doi == known_doi || key == own.pmid;
        if (first[other] < first[place] && fits && own.is_same(papers[other]))
          first[place] = first[other];
      }
      if (alike.size() < most_compared) alike.push_back(place);
    }
    if (Paper& head = papers[first[place]]; head.doi.empty()) head.doi = own.doi;
  }
  return first;
}

}  // namespace

std::vector<std::string> names_of(const std::vector<Reference>& references) {
  std::vector<Paper> papers(references.begin(), references.end());
  const auto first = first_copies(papers);
  std::unordered_map<std::string, int> with_title;
  for (std::size_t k = 0; k < papers.size(); ++k)
    with_title[papers[k].letters] += first[k] == k ? 1 : 0;
  std::unordered_map<std::string, int> with_name;
  std::vector<std::string> names;
  for (const Paper& paper : papers) {
    if (const auto head = first[names.size()]; head < names.size()) {
      names.push_back(names[head]);
      continue;
    }
    std::string whole = paper.letters;
    if (with_title[whole] > 1)
      whole += paper.doi + paper.pmid + paper.year + letters_of(paper.first_author);
    std::string name = "ref-" + digest_of(whole);
    if (const int copy = ++with_name[name]; copy > 1) name += fmt::format("-{}", copy);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace propense::readers
