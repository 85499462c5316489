#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "notices/notice.hpp"
#include "runtime/matrix.hpp"
#include "runtime/thread_pool.hpp"
#include "tables/dataset.hpp"
#include "tables/encoder.hpp"

namespace propense::tables {

class TableReader;

// Reads a file to be scored, a batch at a time, in constant memory. Columns take the encoder's
// types; the label, id, truth and verified columns are read if the file has them. A spec that was
// stored with a model should have its `dialect` reset: that described the training file.
class BatchReader {
 public:
  // Keeps a reference to `encoder` and to `pool`.
  BatchReader(const DataSpec& spec, const Encoder& encoder, runtime::ThreadPool& pool);
  ~BatchReader();

  struct Batch {
    Dataset data;
    runtime::Matrix x;
  };
  // Never an empty batch. A file without rows is an error.
  std::optional<Batch> next();
  Notices warnings() const;  // over all batches so far

 private:
  const Encoder& encoder_;
  runtime::ThreadPool& pool_;
  std::unique_ptr<TableReader> reader_;
  Encoder::Surprises surprises_;
};

}  // namespace propense::tables
