#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/thread_pool.hpp"
#include "tables/data_spec.hpp"

namespace propense::tables {

struct FileDescription;
class FrameRows;

// The cells of a file as written, in UTF-8, for commands that copy it with columns added. Record i
// is row i of read_dataset with the same spec. A LIBSVM record has two cells: the leading number,
// and the rest of the line under the name "features". A sparse frame is much the same,
// and has that format.
class RecordReader {
 public:
  RecordReader(const DataSpec& spec, runtime::ThreadPool& pool);
  ~RecordReader();

  Format format() const;
  const std::vector<std::string>& header() const { return header_; }
  // Null for a text file.
  const FileDescription* description() const;
  // False after the last record.
  bool next(std::vector<std::string>& cells);
  // The same, far more quickly, for a record that is not wanted.
  bool skip();

 private:
  struct State;
  std::unique_ptr<State> state_;  // of a file
  std::unique_ptr<FrameRows> frames_;
  std::vector<std::string> header_;
};

// A spec that can be read twice: standard input or a pipe is taken into memory.
DataSpec rereadable(DataSpec spec, runtime::ThreadPool& pool);

}  // namespace propense::tables
