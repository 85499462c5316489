#pragma once

#include <set>

#include "tables/assignment.hpp"

namespace propense::tables {

// Turns the cells of the columns with roles into facts, over all the batches of one table.
class RoleReader {
 public:
  // Keeps references, and settles in `spec` whether commas split `positive`.
  RoleReader(const Layout& layout, const Assignment& assigned, DataSpec& spec, bool is_scored)
      : layout_(layout), assigned_(assigned), spec_(spec), is_scored_(is_scored) {}

  // None if the table has no such column.
  std::vector<double> values(const RawRows& raw, const Role& role, const CellRules& rules);

  // Of every role. One that cannot be read is left empty, and adds to `problems`.
  RowFacts facts(const RawRows& raw, const CellRules& rules, std::vector<std::string>& problems,
                 Notices& warnings);

 private:
  std::vector<double> marks_in(const RawRows& raw, std::int64_t field, Cells cells,
                               const CellRules& rules);
  std::vector<double> name_codes_in(const RawRows& raw, std::int64_t field) const;

  const Layout& layout_;
  const Assignment& assigned_;
  DataSpec& spec_;
  bool is_scored_;
  std::set<std::int64_t> has_positive_;  // the fields that have shown a value of `positive`
  std::set<std::string> positives_seen_;
};

}  // namespace propense::tables
