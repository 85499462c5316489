#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/decoder.hpp"
#include "tables/readers/byte_source.hpp"
#include "tables/readers/reader_plugin.hpp"

namespace propense::tables {

// The lines of a file as UTF-8, each ended by \n, however it was saved.
class TextSource {
 public:
  // A file that is not text goes through a reader plugin. If there is none for it, it is refused.
  TextSource(const DataSpec& spec, const runtime::ThreadPool& pool);

  // Appends a block of whole lines. False if none were left.
  bool append(std::string& text);

  bool ended() const { return ended_; }
  std::int64_t lines() const { return lines_; }  // appended so far
  const ByteSource& bytes() const { return bytes_; }
  // As far as a reader plugin tells it.
  Layout layout() const { return reader_ ? reader_->layout() : Layout(); }
  // As far as the file has been read; empty while all of it is ASCII.
  const std::string& encoding() const { return decoder_.encoding(); }

 private:
  void choose_reader(const DataSpec& spec, const runtime::ThreadPool& pool);
  bool append_block(std::string& text);

  std::string name_;
  ByteSource bytes_;
  std::optional<ReaderPlugin> reader_;
  runtime::Decoder decoder_;
  std::string first_bytes_;
  std::string unfinished_line_;
  bool is_decoded_ = false;  // for the reader, and so is what comes back
  bool fits_encoding_ = true;
  bool ended_ = false;
  std::int64_t lines_ = 0;
};

}  // namespace propense::tables
