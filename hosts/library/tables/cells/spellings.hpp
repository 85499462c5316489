// What the different words of a raw column could mean. Each is looked at once.
#pragma once

#include <algorithm>

#include "tables/cells/dates.hpp"
#include "tables/cells/typing.hpp"

namespace propense::tables {

// More different values than this do not look like the levels of a scale, or like a few typos.
inline constexpr std::int64_t few_values = 20;

enum class Meaning {
  missing,
  maybe_missing,
  failed_formula,  // #DIV/0!
  number,
  unclear_number,  // under the other decimal mark only, or under both while the mark is unknown
  date,
  bound,    // <0.4, with that number
  boolean,  // with 1 or 0 as its number
  time,     // 14:05, with its seconds since midnight
  other
};

struct Spelling {
  std::string_view text;
  Meaning meaning = Meaning::other;
  Number number{};
  Date date{};
  std::int64_t count = 0;
  std::int64_t first_row = 0;

  // Neither holds unless some cell is spelt so.
  bool is(auto... meanings) const { return count > 0 && ((meaning == meanings) || ...); }
  bool has_value() const { return count > 0 && meaning >= Meaning::number; }
};

class Spellings {
 public:
  Spellings(const RawColumn& raw, const CellRules& rules);

  void read_with(DecimalMark mark);

  // Null if none passes.
  const Spelling* first(const auto& test) const {
    const auto found = std::ranges::find_if(by_code, test);
    return found == by_code.end() ? nullptr : &*found;
  }

  struct Tally {
    std::int64_t cells = 0, spellings = 0;
  };
  Tally tally(auto... meanings) const {
    Tally sum;
    for (const Spelling& word : by_code) {
      if (word.is(meanings...)) sum = {sum.cells + word.count, sum.spellings + 1};
    }
    return sum;
  }

  // The first number that is padded with zeros, or null.
  const Spelling* padded_number() const;
  bool are_bits() const;  // nothing but true, false, 1 and 0
  bool are_times() const;

  std::vector<Spelling> by_code;
  std::int64_t plain_numbers = 0;  // the cells that are numbers already

 private:
  const RawColumn& raw_;
  const CellRules& rules_;
};

// Reads the column as numbers or as dates. Other words become levels beside them.
Column quantity_column(ColumnKind kind, RawColumn& raw, Spellings& words,
                       const Expectation& expected, const CellRules& rules, Notices& warnings);

// "" if any of them is not zero, which is the same in every unit.
std::optional<std::string> unit_of_plain_numbers(std::span<const double> cells);

}  // namespace propense::tables
