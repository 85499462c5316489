#pragma once

#include <optional>

#include "tables/table_reader.hpp"

namespace propense::tables {

// Reads a table to be scored, a batch at a time, in constant memory. Columns take the encoder's
// types; those of the roles are read if the table has them.
class BatchReader {
 public:
  // Keeps a reference to `encoder` and to `pool`.
  BatchReader(const DataSpec& spec, const Encoder& encoder, runtime::ThreadPool& pool)
      : encoder_(encoder), pool_(pool), reader_(spec, &encoder, pool) {}

  struct Batch {
    Dataset data;
    runtime::Matrix x;
  };
  // Never an empty batch. A file without rows is an error.
  std::optional<Batch> next() {
    auto data = reader_.read_batch();
    if (!data) return std::nullopt;
    auto x = encoder_.encode(data->features, pool_, surprises_);
    return Batch{std::move(*data), std::move(x)};
  }

  // Over all batches so far.
  Notices warnings() const {
    Notices all = reader_.warnings();
    std::ranges::move(encoder_.warnings(surprises_), std::back_inserter(all));
    return all;
  }

 private:
  const Encoder& encoder_;
  runtime::ThreadPool& pool_;
  TableReader reader_;
  Encoder::Surprises surprises_;
};

}  // namespace propense::tables
