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
enum class Verdict { yes, no, unsure, blank };
std::optional<Verdict> verdict_in(std::string_view text);

// 1 or 0 for each cell, all of which are words. With `positive`, that value is 1 and any other 0.
// A missing cell is 0 in a label, NaN if verified, and an error in the truth.
std::vector<double> answers(const RawColumn& raw, const std::string& name, Cells role,
                            const std::optional<std::string>& positive, const CellRules& rules);

// A warning if a label column has two marks for "not labeled", or nothing.
std::string doubt_about_marks(const RawColumn& raw, const std::string& name);
// The same, once the two are found.
std::string two_marks_warning(std::string_view place, std::string_view one, std::string_view other);

bool has_value(const RawColumn& raw, const std::string& value);

// Whether every cell is a known word for yes, no or missing.
bool is_yes_or_no(const RawColumn& raw);

// Whether a column that lacks `positive` cannot be meant by it: it is neither a number nor a known
// word for yes or no.
bool is_own_word(const std::string& positive);

}  // namespace propense::tables
