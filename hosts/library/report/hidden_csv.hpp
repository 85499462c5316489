#pragma once

#include <string>

#include "fitting/listed_cells.hpp"
#include "inference/hidden_list.hpp"

namespace propense::report {

// ",reason_1,reason_2", and a row's cells under that.
std::string reason_header(std::size_t count);
std::string reason_cells(const inference::Reasons& reasons, std::size_t count);

// The two lists of a fit, each with its rows' own cells.
struct Lists {
  // The id, the rank, p_hidden and the reasons come before a row's own cells.
  static constexpr std::size_t first_own_cell = 3 + inference::HiddenList::reasons_in_a_row;

  fitting::ListedCells hidden{};  // hidden.csv
  fitting::ListedCells found{};   // found.csv: the rows whose answer is yes
};
Lists lists_of(const fitting::Fit& fit, const inference::HiddenList& list,
               runtime::ThreadPool& pool);

// Whether nothing of the user's own would be lost with this file.
bool is_ours_or_absent(const std::filesystem::path& found_csv);

}  // namespace propense::report
