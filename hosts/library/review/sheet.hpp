// The sheets on which people write their answers.
#pragma once

#include <filesystem>

#include "notices/notice.hpp"
#include "review/round.hpp"

namespace propense::review {

inline constexpr const char* answer_column = "verified";
inline constexpr const char* chance_column = "verified_probability";

// The id, the answer, and the row's own cells, so that whoever checks a row can recognise it. With
// `p_hidden`, as `audit` has it, the chance and that score come after the answer. Sets the round's
// header. `table` is read again, and its columns of classes are left out.
std::string sheet_text(Round& round, const Cases& cases, const tables::DataSpec& table,
                       runtime::ThreadPool& pool, std::span<const double> p_hidden = {});

// Where the record of a sheet's draw is kept, out of the way of whoever fills it in.
std::filesystem::path record_of(const std::filesystem::path& sheet);

// The sheet's answers: laid over its record if it has one, so that none that was once read is lost.
// `id_name` is the table's.
Round read_sheet(const std::filesystem::path& sheet, const std::string& id_name,
                 runtime::ThreadPool& pool, Notices& warnings);

// Whether a review's sheet is there neither as it was written nor as a workbook.
bool is_gone(const std::filesystem::path& sheet);

// Whether the file is a sheet in which someone has written.
bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool);

std::vector<Round> read_sheets(std::span<const std::filesystem::path> files,
                               const std::string& id_name, runtime::ThreadPool& pool,
                               Notices& warnings);

}  // namespace propense::review
