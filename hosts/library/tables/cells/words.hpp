// How names and words are compared.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace propense::tables {

// Equal for texts that differ only in padding, letter case or Unicode form.
std::string folded(std::string_view text, bool keep_case = false);

// These take folded text. The second kind (None, -) is a fair category, so it is missing only
// among numbers, dates and labels.
bool means_missing(std::string_view word);
bool may_mean_missing(std::string_view word);

// 1 for true and 0 for false, in folded text.
std::optional<double> boolean_in(std::string_view word);

// Finds columns by name: the exact spelling if it is there, else in any letter case.
class NameIndex {
 public:
  // `source` starts the messages.
  NameIndex(std::vector<std::string> names, std::string source);

  // Throws InputError if several columns fit.
  std::optional<std::int64_t> find(std::string_view name) const;
  // Throws InputError, with the nearest name, if none does. `purpose` is as in "to ignore".
  std::int64_t at(std::string_view name, std::string_view purpose) const;

 private:
  std::vector<std::string> names_;
  std::string source_;
  std::unordered_multimap<std::string, std::int64_t> places_;
};

bool lists(std::span<const std::string> names, std::string_view name);

// "1 row", "2 rows".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace propense::tables
