#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "notices/notice.hpp"
#include "tables/readers/raw_rows.hpp"

namespace propense::tables {

// Yields a table's rows in batches of columns. Typing, roles and encoding come after it.
class RowSource {
 public:
  struct Request {
    std::span<const Field> fields;  // what to keep of each column
    DecimalMark decimal = DecimalMark::guess;
    std::int64_t least_index = 0;  // of a sparse file's columns
    bool keeps_all = false;        // if not, batches stay small
  };

  virtual ~RowSource() = default;

  virtual const Layout& layout() const = 0;
  // Appends a batch, which may be empty. False after the last.
  virtual bool read(const Request& request, RawRows& raw) = 0;
  // In place of `read`: passes one row, and spells it in `cells` unless that is null. The entries
  // of a sparse row make one more cell. False after the last.
  virtual bool next_record(std::vector<std::string>* cells) = 0;
  // About the rows so far. Without ids, only its position ties a score to its row.
  virtual Notices warnings(bool /*has_ids*/) const { return {}; }
  // Adds how the file was saved to the result of `inspect`.
  virtual void describe(nlohmann::ordered_json& /*result*/) const {}
};

std::unique_ptr<RowSource> text_rows(const DataSpec& spec, runtime::ThreadPool& pool);
std::unique_ptr<RowSource> frame_rows(const DataSpec& spec, runtime::ThreadPool& pool);

inline std::unique_ptr<RowSource> open_rows(const DataSpec& spec, runtime::ThreadPool& pool) {
  return spec.frames ? frame_rows(spec, pool) : text_rows(spec, pool);
}

}  // namespace propense::tables
