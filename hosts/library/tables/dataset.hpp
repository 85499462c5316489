#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "runtime/thread_pool.hpp"
#include "tables/row_facts.hpp"
#include "tables/table.hpp"
#include "tables/text_list.hpp"

namespace propense::tables {

// Where the rows of a sample stand in a table that was too large to hold.
struct Sampling {
  std::int64_t table_rows = 0, table_labeled = 0;
  std::vector<std::int64_t> places{};  // ascending, from 0
  std::vector<double> counts{};        // how many of the table's rows each stands for
};

// How much of a table may be held.
struct Budget {
  double bytes = HUGE_VAL;  // for the rows, and for all that a fit makes of them
  std::uint64_t seed = 0;
  std::string refusal{};                    // why a sample will not do, if it will not
  std::vector<std::int64_t> kept_places{};  // ascending, from 0; these rows are in any sample
  std::optional<std::int64_t> most_rows{};  // a table with more is sampled, however small
};

// A table with its columns put to their roles.
struct Dataset {
  std::int64_t rows = 0;
  Table features{};
  std::string id_name = "row";   // as the file spells it
  TextList ids{};                // empty without an id column
  std::int64_t rows_before = 0;  // in earlier batches
  RowFacts facts{};
  Notices warnings{};
  std::optional<Sampling> sampling{};  // then the rows have weights, and ids

  // As written; without an id column, 1, 2, ...
  std::string id(std::int64_t row) const {
    return ids.empty() ? std::to_string(rows_before + row + 1) : std::string(ids[row]);
  }
};

// An id as a spreadsheet may have left it: without leading zeros, a final .0, or the apostrophe
// that keeps it from being taken for a formula.
std::string_view bare_id(std::string_view id);

// For each id, the rows of `data` that have it: as written or, failing that, bare and in any
// letter case.
std::vector<std::vector<std::int64_t>> rows_with(const TextList& ids, const Dataset& data);

// Every column that `spec` names must be there, but it need not name any. Of a table that is beyond
// the budget, it gives a weighted sample.
Dataset read_dataset(const DataSpec& spec, runtime::ThreadPool& pool, const Budget& budget = {});

}  // namespace propense::tables
