// The columns that say yes or no.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tables/cells/raw_column.hpp"
#include "tables/cells/typing.hpp"
#include "tables/row_facts.hpp"

namespace propense::tables {

// What a reviewer wrote of a row. Nothing for an unknown word, such as "maybe".
enum class Verdict : std::uint8_t { blank, no, yes, unsure };
std::optional<Verdict> verdict_in(std::string_view text);

// 1, 0, or NaN for a missing value. Nothing for a word that is unknown in this role.
std::optional<double> meaning_of(std::string_view text, Cells role);

// 1 or 0 for each cell, all of which are words. With `positive`, those are 1 and any other 0.
// A missing cell is NaN, but an error in the truth.
std::vector<double> answers(const RawColumn& raw, const std::string& name, Cells role,
                            std::span<const std::string> positive, const CellRules& rules);

// Of a label column whose marks for "not labeled" may mean "known to be negative".
Notices doubts_about_marks(const RawColumn& raw, const std::string& name);

bool has_value(const RawColumn& raw, const std::string& value);

// Whether every cell is a known word for yes, no or missing.
bool is_yes_or_no(const RawColumn& raw);

// Whether a column that lacks `positive` cannot be meant by it: it is neither a number nor a known
// word for yes or no.
bool is_own_word(const std::string& positive);

}  // namespace propense::tables
