#include "tables/record_reader.hpp"

#include "runtime/memory.hpp"

namespace propense::tables {

RecordReader::RecordReader(const DataSpec& spec, runtime::ThreadPool& pool)
    : rows_(open_rows(spec, names_in(spec), pool)), header_(rows_->layout().names) {
  if (format() == Format::libsvm) header_.emplace_back("features");
}

DataSpec rereadable(DataSpec spec, runtime::ThreadPool& pool) {
  std::error_code unknown;
  if (spec.frames || spec.content ||
      (spec.file != "-" && std::filesystem::is_regular_file(spec.file, unknown)))
    return spec;
  ByteSource source(spec, pool);
  std::string bytes;
  while (source.append(bytes, 1 << 20)) {
    runtime::require_memory(2 * static_cast<double>(bytes.size()),
                            "a copy of " + spec.source_name());
  }
  spec.content = std::make_shared<const std::string>(std::move(bytes));
  return spec;
}

}  // namespace propense::tables
