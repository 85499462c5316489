// The host's side of the exchange that docs/readers.md lays down.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "tables/readers/byte_source.hpp"
#include "tables/readers/layout.hpp"

namespace propense::tables {

// What a reader is told, as JSON.
std::string request_of(const DataSpec& spec);

// From the line of JSON that the reader of `format` starts with. Without columns, the header is
// somewhere among the rows.
Layout described_layout(std::string_view line, const std::string& format, const DataSpec& spec);

// Printable, and with each setting such as `data.encoding` in the host's spelling.
std::string in_hosts_words(std::string_view message);

// The program that reads the format, if one is installed.
std::optional<std::filesystem::path> find_reader(std::string_view format);

// A reader at work on one file. It is a process of its own, so that its libraries cannot clash with
// those of the program that embeds Propense, and a damaged file can crash nothing but the reader.
class ReaderPlugin {
 public:
  // `start` has been taken from `file` already. If it `is_changed`, the reader gets a copy.
  ReaderPlugin(const std::filesystem::path& program, const DataSpec& spec, ByteSource& file,
               std::string start, bool is_changed, const runtime::ThreadPool& pool);

  const Layout& layout() const { return layout_; }

  // As ByteSource::append, of CSV that has one line for each row.
  bool append(std::string& csv, std::size_t count);

 private:
  struct Process {
    pid_t id = 0;
    ~Process();
  };

  void read_description(const DataSpec& spec);
  void keep_rows_on_their_lines(std::string& csv, std::size_t start);
  void finish();

  std::string name_;
  Layout layout_;
  Descriptor complaints_;
  Process process_;
  std::optional<ByteSource> output_;
  std::string ahead_;
  std::int64_t rows_ = 0;
  bool in_quotes_ = false;
  bool after_return_ = false;
};

}  // namespace propense::tables
