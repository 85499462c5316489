#pragma once

#include <optional>
#include <string>

#include "tables/readers/arff.hpp"
#include "tables/readers/footer.hpp"
#include "tables/readers/raw_rows.hpp"
#include "tables/readers/text_source.hpp"

namespace propense::tables {

// A file's layout, and then its records in chunks. Where the chunks end depends on the bytes alone.
// The first is short, for guesses that make the others quick to parse.
class TableFile {
 public:
  TableFile(DataSpec spec, const runtime::ThreadPool& pool);

  const Layout& layout() const { return layout_; }
  const TextSource& text() const { return text_; }

  // What was left out at the end, once that is reached.
  const Notices& warnings() const { return warnings_; }

  // Reuses the chunk's memory. False after the last.
  bool next(Chunk& chunk);

 private:
  void drop_lines(std::int64_t count);
  void read_arff_header(const DataSpec& spec);
  std::size_t csv_chunk_size(std::string& text);
  std::size_t line_chunk_size(std::string& text);

  std::string source_;
  TotalsRow totals_;
  TextSource text_;
  std::string pending_;  // read, and not yet handed out
  std::int64_t next_line_ = 1;
  Layout layout_;
  RecordsAbove above_;
  std::optional<ArffSchema> arff_;
  Notices warnings_;
};

}  // namespace propense::tables
