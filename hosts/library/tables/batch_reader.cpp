#include "tables/batch_reader.hpp"

#include "tables/table_reader.hpp"

namespace propense::tables {

BatchReader::BatchReader(const DataSpec& spec, const Encoder& encoder, runtime::ThreadPool& pool)
    : encoder_(encoder),
      pool_(pool),
      reader_(std::make_unique<TableReader>(spec, &encoder, pool)) {}

BatchReader::~BatchReader() = default;

std::optional<BatchReader::Batch> BatchReader::next() {
  auto data = reader_->read_batch();
  if (!data) return std::nullopt;
  auto x = encoder_.encode(data->features, pool_, surprises_);
  return Batch{std::move(*data), std::move(x)};
}

Notices BatchReader::warnings() const {
  auto all = reader_->warnings();
  for (auto& warning : encoder_.warnings(surprises_)) all.push_back(std::move(warning));
  return all;
}

}  // namespace propense::tables
