#include "tables/cells/words.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::tables {

using runtime::in_quotes;

std::string folded(std::string_view text, bool keep_case) {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; })) {
    const int options = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                        (keep_case ? 0 : UTF8PROC_CASEFOLD);
    utf8proc_uint8_t* mapped = nullptr;
    const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &mapped, utf8proc_option_t(options));
    const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
    if (length >= 0) {
      return std::string(
          runtime::trimmed(std::string_view(reinterpret_cast<char*>(mapped), length)));
    }
  }
  text = runtime::trimmed(text);
  return keep_case ? std::string(text) : runtime::lower_case(text);
}

bool means_missing(std::string_view word) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "?", "\\n"});
  return std::ranges::find(words, word) != words.end();
}

bool may_mean_missing(std::string_view word) {
  constexpr auto words = std::to_array<std::string_view>(
      {"none", "nil", "nat", "missing", ".", "..", "-", "--", "\u2013", "\u2014"});
  // Stata and SAS have .a to .z, and SPSS exports #NULL!.
  const bool is_coded =
      word.size() == 2 && word[0] == '.' && ((word[1] >= 'a' && word[1] <= 'z') || word[1] == '_');
  return is_coded || word == "#null!" || std::ranges::find(words, word) != words.end();
}

std::optional<double> boolean_in(std::string_view word) {
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true" ? 1 : 0;
}

NameIndex::NameIndex(std::vector<std::string> names, std::string source)
    : names_(std::move(names)), source_(std::move(source)) {
  for (std::int64_t j = 0; j < std::ssize(names_); ++j) places_.emplace(folded(names_[j]), j);
}

std::optional<std::int64_t> NameIndex::find(std::string_view name) const {
  std::vector<std::int64_t> alike;
  std::vector<std::int64_t> exact;
  for (auto [entry, end] = places_.equal_range(folded(name)); entry != end; ++entry) {
    alike.push_back(entry->second);
    if (names_[entry->second] == name) exact.push_back(entry->second);
  }
  auto& found = exact.empty() ? alike : exact;
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found[0];
  std::ranges::sort(found);
  throw InputError(fmt::format("{}: columns {} and {} are both named {}; rename one", source_,
                               found[0] + 1, found[1] + 1, in_quotes(name)));
}

std::int64_t NameIndex::at(std::string_view name, std::string_view purpose) const {
  if (const auto place = find(name)) return *place;
  throw InputError(fmt::format("{}: no column {} {}{}", source_, in_quotes(name), purpose,
                               runtime::suggestion(name, names_)));
}

bool lists(std::span<const std::string> names, std::string_view name) {
  if (names.empty()) return false;
  const std::string wanted = folded(name);
  return std::ranges::any_of(names, [&](const auto& listed) { return folded(listed) == wanted; });
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace propense::tables
