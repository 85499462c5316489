// Delimited, ARFF and LIBSVM files, and what reader plugins give. Text is parsed in waves of
// chunks, a chunk to a thread. Neither depends on the number of threads, so the result and the
// first error do not either.
#include <nlohmann/json.hpp>

#include "propense/errors.hpp"
#include "tables/readers/libsvm.hpp"
#include "tables/readers/row_source.hpp"
#include "tables/readers/table_file.hpp"

namespace propense::tables {
namespace {

class TextRows final : public RowSource {
 public:
  TextRows(const DataSpec& spec, runtime::ThreadPool& pool)
      : source_(spec.source_name()),
        guesses_encoding_(spec.dialect.encoding.empty()),
        guesses_quoting_(spec.dialect.quoting == Quoting::guess),
        pool_(pool),
        file_(spec, pool) {}

  const Layout& layout() const override { return file_.layout(); }

  // Parses the wave that is waiting, while one thread fetches the next.
  bool read(const Request& request, RawRows& raw) override {
    // The first wave is one short chunk, which mostly settles the decimal mark for the fast path.
    if (parsed_.empty()) fetch(1);
    std::swap(wave_, next_wave_);
    if (wave_.empty()) {
      next_wave_.clear();
      return false;
    }
    parsed_.resize(std::max(parsed_.size(), wave_.size()));
    std::exception_ptr later_fault;
    pool_.parallel_for(std::ssize(wave_) + 1, [&](std::int64_t task) {
      if (task > 0) return parse(request, wave_[task - 1], parsed_[task - 1]);
      try {
        fetch(request.keeps_all ? 16 : 8);
      } catch (const InputError&) {
        later_fault = std::current_exception();
      }
    });
    if (later_fault) std::rethrow_exception(later_fault);
    for (std::size_t k = 0; k < wave_.size(); ++k) {
      bytes_parsed_ += static_cast<double>(wave_[k].text.size());
      if (first_empty_row_ == 0) first_empty_row_ = parsed_[k].first_empty_row;
      if (first_swallowing_row_ == 0) first_swallowing_row_ = parsed_[k].first_swallowing_row;
    }
    const auto size = static_cast<double>(file_.text().bytes().size().value_or(0));
    const auto lines = static_cast<double>(wave_.back().first_line + wave_.back().lines);
    const double times = layout().reader.empty()
                             ? size / bytes_parsed_
                             : static_cast<double>(layout().stated_rows) / lines;
    const double growth = request.keeps_all && !next_wave_.empty() ? times : 1;
    raw.append(std::span(parsed_).first(wave_.size()), growth, pool_);
    if (raw.rows > 0) last_row_ = raw.lines.line_of(raw.rows - 1);
    return true;
  }

  bool next_record(std::vector<std::string>* cells) override {
    while (!(layout().format == Format::libsvm ? next_libsvm(cells) : next_csv(cells))) {
      if (!file_.next(chunk_)) return false;
      lines_ = chunk_.text;
      cursor_ = CsvCursor(lines_, layout().syntax(), source_, chunk_.first_line);
    }
    return true;
  }

  Notices warnings(bool has_ids) const override {
    Notices all = file_.warnings();
    if (first_swallowing_row_ > 0 && guesses_quoting_) {
      all.push_back(
          {"quote_over_rows",
           {{"line", first_swallowing_row_}, {"quoting", std::string(name_of(layout().quoting))}}});
    }
    if (!has_ids && first_empty_row_ > 0 && first_empty_row_ < last_row_)
      all.push_back({"empty_rows", {{"line", first_empty_row_}}});
    if (guesses_encoding_ && file_.text().encoding() == "windows-1252")
      all.push_back({"guessed_encoding", {{"encoding", "Windows-1252"}}});
    return all;
  }

  void describe(nlohmann::ordered_json& result) const override {
    result["gzip"] = file_.text().bytes().is_compressed();
    if (!layout().sheet.empty()) result["sheet"] = layout().sheet;
    if (!layout().reader.empty()) return;
    result["encoding"] = file_.text().encoding().empty() ? "utf-8" : file_.text().encoding();
  }

 private:
  bool next_csv(std::vector<std::string>* cells) {
    if (!cursor_.start_record()) return false;
    if (cells == nullptr) {
      cursor_.skip_record();
      return true;
    }
    const auto line = cursor_.line();
    cursor_.read_cells(*cells);
    const std::size_t width = layout().names.size();
    const auto surplus = std::span(*cells).subspan(std::min(cells->size(), width));
    layout().check_record(cells->size(), std::ranges::all_of(surplus, &std::string::empty), source_,
                          line);
    cells->resize(width);
    return true;
  }

  bool next_libsvm(std::vector<std::string>* cells) {
    while (!lines_.empty()) {
      const LibsvmRecord record(take_line(lines_));
      if (cells != nullptr) *cells = {std::string(record.leading), std::string(record.entries)};
      if (!record.is_blank()) return true;
    }
    return false;
  }

  void fetch(std::size_t chunks) {
    next_wave_.resize(chunks);
    std::size_t filled = 0;
    while (filled < chunks && file_.next(next_wave_[filled])) ++filled;
    next_wave_.resize(filled);
  }

  void parse(const Request& request, const Chunk& chunk, ParsedChunk& parsed) const {
    if (layout().format == Format::libsvm) {
      return parse_libsvm(chunk, layout(), request.least_index, source_, parsed);
    }
    parse_csv(chunk, layout(), request.fields, request.decimal, source_, parsed);
  }

  std::string source_;
  bool guesses_encoding_, guesses_quoting_;
  runtime::ThreadPool& pool_;
  TableFile file_;
  std::vector<Chunk> wave_, next_wave_;
  std::vector<ParsedChunk> parsed_;
  double bytes_parsed_ = 0;
  std::int64_t first_empty_row_ = 0;  // these three are lines
  std::int64_t first_swallowing_row_ = 0;
  std::int64_t last_row_ = 0;
  Chunk chunk_;             // these three are of next_record
  std::string_view lines_;  // what is left of a LIBSVM chunk
  CsvCursor cursor_{{}, Syntax(), {}, 0};
};

}  // namespace

std::unique_ptr<RowSource> text_rows(const DataSpec& spec, runtime::ThreadPool& pool) {
  return std::make_unique<TextRows>(spec, pool);
}

}  // namespace propense::tables
