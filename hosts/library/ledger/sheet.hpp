// The sheets on which people write their answers.
#pragma once

#include <set>

#include "fitting/fit.hpp"
#include "ledger/roll.hpp"

namespace propense::ledger {

// A sheet as it was saved, whatever was done to its order, its headers and its format.
struct Sheet {
  struct Line {
    std::string key{};   // empty if it has none
    std::string name{};  // the id, or the row's number
    double chance = std::nan("");
    Answer answer{};
  };
  // What helps to find a column that was renamed.
  struct Expected {
    std::string id_name;
    std::set<std::string_view> names{};   // bare
    std::vector<std::string> of_table{};  // the table's columns
  };

  tables::DataSpec spec;
  bool by_position = false;
  std::vector<Line> lines{};

  // Empty for a table that has neither keys nor a column of answers.
  static std::optional<Sheet> read(const std::filesystem::path& file, const Expected& expected,
                                   runtime::ThreadPool& pool, Notices& notices);
  [[noreturn]] void fail(const Line& line, std::string_view problem) const;
};

// The id, the answer, a note, the reviewer and the key, and then the row's own cells.
std::string sheet_text(const Placed& round, const fitting::Fit& fit, runtime::ThreadPool& pool);

// Whether the file is a sheet in which someone has written.
bool holds_answers(const std::filesystem::path& file, runtime::ThreadPool& pool);

}  // namespace propense::ledger
