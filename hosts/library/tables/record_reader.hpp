#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tables/readers/row_source.hpp"

namespace propense::tables {

// The cells of a table as written, in UTF-8, for jobs that copy it with columns added. Record i is
// row i of read_dataset with the same spec. A sparse table has the format LIBSVM, and its entries
// in a last cell under the name "features".
class RecordReader {
 public:
  RecordReader(const DataSpec& spec, runtime::ThreadPool& pool);

  Format format() const { return rows_->layout().sparse ? Format::libsvm : rows_->layout().format; }
  const std::vector<std::string>& header() const { return header_; }
  const Layout& layout() const { return rows_->layout(); }
  // False after the last record.
  bool next(std::vector<std::string>& cells) { return rows_->next_record(&cells); }
  // The same, far more quickly, for a record that is not wanted.
  bool skip() { return rows_->next_record(nullptr); }

 private:
  std::unique_ptr<RowSource> rows_;
  std::vector<std::string> header_;
};

// Whether a table is a file or a folder, which can be read again.
bool is_stored(const std::filesystem::path& table);
// When it, or a part of it, last changed. Of no use unless it is stored.
std::filesystem::file_time_type last_change(const std::filesystem::path& table);

// A spec that can be read twice: standard input or a pipe is taken into memory.
DataSpec rereadable(DataSpec spec, runtime::ThreadPool& pool);

}  // namespace propense::tables
