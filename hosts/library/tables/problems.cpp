#include "tables/problems.hpp"

#include <algorithm>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/cells/typing.hpp"
#include "tables/cells/words.hpp"
#include "tables/limits.hpp"

namespace propense::tables {

void Problems::add(std::string message) { messages_.push_back(std::move(message)); }

void Problems::add(const InputError& error) {
  add(std::string(error.what()));
  if (const auto* strays = dynamic_cast<const StrayWords*>(&error))
    std::ranges::copy(*strays->words, std::back_inserter(strays_));
}

void Problems::add(const Problems& more) {
  std::ranges::copy(more.messages_, std::back_inserter(messages_));
  std::ranges::copy(more.strays_, std::back_inserter(strays_));
}

std::vector<std::string> Problems::lines(const DataSpec& spec) const {
  std::vector<std::string> told = messages_;
  if (told.size() >= limits::problems) {
    told.resize(limits::problems);
    told.emplace_back("there may be more");
  }
  std::vector<std::string> words = spec.missing;
  for (const std::string& word : strays_) {
    // Such a word would not come through a shell, or through the list, as it is.
    if (word.find_first_of(",'") != std::string::npos || runtime::printable(word) != word)
      return told;
    if (!lists(words, word)) words.push_back(word);
  }
  if (!strays_.empty())
    told.push_back("if each of those words means no value, give " +
                   runtime::setting("data.missing", runtime::joined(words, ",")));
  return told;
}

}  // namespace propense::tables
