#include "tables/record_reader.hpp"

#include <algorithm>

#include "runtime/memory.hpp"
#include "tables/readers/csv_cursor.hpp"
#include "tables/readers/frame_rows.hpp"
#include "tables/readers/libsvm.hpp"
#include "tables/readers/table_file.hpp"

namespace propense::tables {

struct RecordReader::State {
  std::string source;
  TableFile file;
  Chunk chunk{};
  std::string_view lines{};  // what is left of a LIBSVM chunk
  CsvCursor cursor{{}, Syntax(), {}, 0};

  State(const DataSpec& spec, runtime::ThreadPool& pool)
      : source(spec.source_name()), file(spec, names_in(spec), pool) {}

  bool next_csv(std::vector<std::string>& cells) {
    if (!cursor.start_record()) return false;
    const auto& header = file.layout().names;
    const auto line = cursor.line();
    cursor.read_cells(cells);
    const auto surplus = std::span(cells).subspan(std::min(cells.size(), header.size()));
    file.layout().check_record(cells.size(), std::ranges::all_of(surplus, &std::string::empty),
                               source, line);
    cells.resize(header.size());
    return true;
  }

  bool next_chunk() {
    if (!file.next(chunk)) return false;
    lines = chunk.text;
    cursor = CsvCursor(lines, file.layout().syntax(), source, chunk.first_line);
    return true;
  }

  bool next_libsvm(std::vector<std::string>& cells) {
    while (!lines.empty()) {
      const LibsvmRecord record(take_line(lines));
      cells = {std::string(record.leading), std::string(record.entries)};
      if (!record.is_blank()) return true;
    }
    return false;
  }
};

RecordReader::RecordReader(const DataSpec& spec, runtime::ThreadPool& pool) {
  if (spec.frames) {
    frames_ = std::make_unique<FrameRows>(spec, pool);
    header_ = frames_->layout().names;
    if (frames_->layout().sparse) header_.emplace_back("features");
    return;
  }
  state_ = std::make_unique<State>(spec, pool);
  header_ = state_->file.layout().names;
  if (format() != Format::libsvm) return;
  const std::string& leading = spec.truth.empty() ? spec.label : spec.truth;
  header_ = {leading.empty() ? "label" : leading, "features"};
}

RecordReader::~RecordReader() = default;

Format RecordReader::format() const {
  if (!frames_) return state_->file.layout().format;
  return frames_->layout().sparse ? Format::libsvm : Format::frame;
}

const FileDescription* RecordReader::description() const {
  return frames_ ? nullptr : state_->file.text().description();
}

bool RecordReader::next(std::vector<std::string>& cells) {
  if (frames_) return frames_->next_record(&cells);
  State& state = *state_;
  while (!(format() == Format::libsvm ? state.next_libsvm(cells) : state.next_csv(cells))) {
    if (!state.next_chunk()) return false;
  }
  return true;
}

bool RecordReader::skip() {
  if (frames_) return frames_->next_record(nullptr);
  if (std::vector<std::string> cells; format() == Format::libsvm) return next(cells);
  while (!state_->cursor.start_record()) {
    if (!state_->next_chunk()) return false;
  }
  state_->cursor.skip_record();
  return true;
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
