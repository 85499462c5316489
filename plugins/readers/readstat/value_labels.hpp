// Whether a column with value labels is read as its labels or as its codes.
#pragma once

#include <map>
#include <set>
#include <string>

#include "kit/protocol.hpp"

namespace propense::readers {

using LabelSet = std::map<std::string, std::string, std::less<>>;  // by the code, as it is spelt

// The codes that a column holds. It need not have them all: a few tell measurements from
// categories.
using CodesSeen = std::set<std::string, std::less<>>;
inline constexpr std::size_t enough_codes = 100'001;

struct Labeling {
  bool is_category = false;
  bool has_unused_labels = false;
  std::string warning{};
  LabelSet cells{};  // what to write in place of a code; empty text is missing
};

// A column is a category if every value in it has a label, unless the request says otherwise.
Labeling labeling_of(const std::string& column, const LabelSet& labels, const CodesSeen& seen,
                     const Request& request);

}  // namespace propense::readers
