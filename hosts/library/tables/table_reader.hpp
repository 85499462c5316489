#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "tables/assignment.hpp"
#include "tables/cases.hpp"
#include "tables/dataset.hpp"
#include "tables/role_reader.hpp"

namespace propense::tables {

// Reads a source from start to end, once, and gives its columns their roles and types.
class TableReader {
 public:
  // With an `encoder`, the file is to be scored: see BatchReader.
  TableReader(DataSpec spec, const Encoder* encoder, runtime::ThreadPool& pool);
  TableReader(TableReader&&) = delete;  // its members refer to each other

  Dataset read_all(const Budget& budget = {});
  // The same, but rows and columns that cannot be read are left out, and told by problems().
  Dataset read_what_is_sound();
  std::optional<Dataset> read_batch();

  // With what the reading has settled.
  const DataSpec& spec() const { return spec_; }
  const RowSource& source() const { return *rows_; }
  const Assignment& assignment() const { return assigned_; }
  DecimalMark decimal() const { return decimal_; }  // still `guess` if no number had one
  Notices warnings() const;
  std::vector<std::string> problems() const;

 private:
  // False if it stopped at the budget.
  bool read_remaining_rows(RawRows& raw, const Budget& budget);
  Dataset read_sample(RawRows first, const Budget& budget);
  bool read_more(RawRows& raw, bool keeps_all);
  CellRules rules_for(const RawRows& raw) const;
  void guess_decimal(RawRows& raw);
  void discard_free_text(RawRows& raw) const;

  Dataset finish(RawRows raw);
  void settle_labels(Dataset& data);
  void find_labeled_cases();
  Table dense_features(RawRows& raw, const CellRules& rules);
  void warn(const Notices& more);

  DataSpec spec_;
  std::string source_;
  const Encoder* encoder_;
  runtime::ThreadPool& pool_;
  std::unique_ptr<RowSource> rows_;
  const Layout& layout_;
  Assignment assigned_;
  RoleReader roles_;
  DecimalMark decimal_;
  MarkVotes votes_;
  std::int64_t rows_before_ = 0;
  Cases labeled_cases_;
  Notices warnings_;
  std::vector<std::string> problems_;
  bool tolerates_problems_ = false;
};

}  // namespace propense::tables
