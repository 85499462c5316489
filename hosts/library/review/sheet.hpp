// The sheets that `audit` writes, once someone has filled them in.
#pragma once

#include <filesystem>
#include <vector>

#include "tables/dataset.hpp"

namespace propense::review {

inline constexpr const char* sheet_answer_column = "verified";
inline constexpr const char* sheet_probability_column = "verified_probability";

// Adds each sheet's answers and probabilities to the rows with its ids. Throws InputError for an id
// that fits no row or several, and for two answers that disagree.
void add_sheets(tables::Dataset& data, const std::vector<std::filesystem::path>& sheets,
                runtime::ThreadPool& pool);

// Whether the file is a sheet in which someone has written.
bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool);

// For each id, the rows of `data` that have it. An id fits as written or, failing that, as a
// spreadsheet may have left it: without leading zeros, or behind an apostrophe.
std::vector<std::vector<std::int64_t>> rows_with(const tables::TextList& ids,
                                                 const tables::Dataset& data);

}  // namespace propense::review
