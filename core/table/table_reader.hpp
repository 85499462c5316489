#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "table/dataset.hpp"
#include "table/roles.hpp"

namespace propense::table {

// Reads a file from start to end, once. Text is parsed in waves of chunks, a chunk to a thread;
// neither depends on the number of threads, so the result and the first error do not either.
class TableReader {
 public:
  // With an `encoder`, the file is to be scored: see BatchReader.
  TableReader(DataSpec spec, const Encoder* encoder, runtime::ThreadPool& pool);

  Dataset read_all();
  std::optional<Dataset> read_batch();

  const TableFile& file() const { return file_; }
  const Roles& roles() const { return roles_; }
  DecimalMark decimal() const { return decimal_; }  // still `guess` if no number had one
  std::vector<std::string> warnings() const;

 private:
  RawRows read_remaining_rows();
  bool read_wave(RawRows& raw, std::int64_t chunks);
  void fetch(std::vector<Chunk>& chunks, std::int64_t count);
  void guess_decimal(RawRows& raw);
  void discard_free_text(RawRows& raw) const;
  double expected_growth() const;

  Dataset finish(RawRows raw);
  void read_answers(RawRows& raw, const CellRules& rules, Dataset& data);
  Table dense_features(RawRows& raw, const CellRules& rules);
  Table sparse_features(runtime::Matrix entries) const;
  std::optional<std::int64_t> first_index() const;
  void warn(const std::vector<std::string>& more);

  DataSpec spec_;
  std::string source_;
  const Encoder* encoder_;
  runtime::ThreadPool& pool_;
  TableFile file_;
  Roles roles_;
  DecimalMark decimal_;
  std::vector<Chunk> wave_, next_wave_;
  std::vector<ParsedChunk> parsed_;
  std::int64_t bytes_parsed_ = 0;
  std::int64_t rows_before_ = 0;
  std::int64_t first_empty_row_ = 0;  // these two are lines
  std::int64_t last_row_ = 0;
  bool label_has_positive_ = false;
  bool truth_has_positive_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace propense::table
