#include "tables/record_reader.hpp"

#include "runtime/memory.hpp"
#include "tables/readers/byte_source.hpp"

namespace propense::tables {

RecordReader::RecordReader(const DataSpec& spec, runtime::ThreadPool& pool)
    : rows_(open_rows(spec, pool)), header_(rows_->layout().names) {
  if (format() == Format::libsvm) header_.emplace_back("features");
}

bool is_stored(const std::filesystem::path& table) {
  std::error_code absent;
  const auto status = std::filesystem::status(table, absent);
  return table != "-" && (is_regular_file(status) || is_directory(status));
}

std::filesystem::file_time_type last_change(const std::filesystem::path& table) {
  std::error_code absent;
  if (!is_stored(table)) return {};
  auto last = last_write_time(table, absent);
  for (const auto& part : std::filesystem::recursive_directory_iterator(table, absent))
    last = std::max(last, part.last_write_time(absent));
  return last;
}

DataSpec rereadable(DataSpec spec, runtime::ThreadPool& pool) {
  if (spec.frames || spec.content || is_stored(spec.file)) return spec;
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
