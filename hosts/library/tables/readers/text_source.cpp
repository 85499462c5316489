#include "tables/readers/text_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/call.hpp"
#include "runtime/text.hpp"
#include "tables/limits.hpp"
#include "tables/readers/signatures.hpp"

namespace propense::tables {
namespace {

// Small enough to stay in a core's cache from reading to parsing.
constexpr std::size_t block_bytes = 256 << 10;

}  // namespace

TextSource::TextSource(const DataSpec& spec, const runtime::ThreadPool& pool)
    : name_(spec.source_name()), bytes_(spec, pool) {
  bytes_.append(first_bytes_, block_bytes);
  choose_reader(spec, pool);
  // A reader is told the file's encoding, and gives UTF-8.
  if (!is_decoded_) decoder_ = runtime::Decoder(reader_ ? "utf-8" : spec.dialect.encoding);
}

void TextSource::choose_reader(const DataSpec& spec, const runtime::ThreadPool& pool) {
  if (spec.dialect.format != Format::guess) {
    if (bytes_.is_folder()) fail_in(name_, "is a folder, not a table");
    return;
  }
  std::string name = spec.dialect.reader;
  auto foreign = bytes_.is_folder()
                     ? ForeignFormat{"a folder; join its parts into one table", "parquet"}
                     : foreign_format(first_bytes_);
  runtime::Decoder trial(foreign ? "" : spec.dialect.encoding);
  constexpr std::size_t sniffed = 1 << 14;
  if (std::string start = first_bytes_.substr(0, sniffed); !foreign) {
    // The decoder waits for a second block before it names an encoding.
    if (trial.decode(start, 0, false))
      trial.decode(start, start.size(), first_bytes_.size() <= sniffed);
    foreign = foreign_text(start);
  }
  if (name.empty() && !foreign) return;
  if (name.empty()) name = foreign->reader;
  const auto program = find_reader(name);
  if (!program) {
    fail_in(name_, fmt::format("this is {}{}", foreign ? foreign->advice : "of an unknown format",
                               name.empty() ? ""
                                            : " (this Propense was built without the reader '" +
                                                  name + "')"));
  }
  // JSON is UTF-8 unless it shows otherwise, and may be too large to hold.
  is_decoded_ = name == "ris" || name == "medline" ||
                (name == "jsonl" && !trial.encoding().empty() && trial.encoding() != "utf-8");
  std::string start;
  if (is_decoded_) {
    decoder_ = runtime::Decoder(spec.dialect.encoding);
    while (start.size() <= limits::copied_bytes && append(start)) {
    }
    ended_ = false;
    lines_ = 0;
  }
  reader_.emplace(*program, spec, bytes_, std::move(start) + std::exchange(first_bytes_, {}),
                  is_decoded_, pool);
}

bool TextSource::append(std::string& text) {
  if (ended_) return false;
  const std::size_t start = text.size();
  text += std::exchange(unfinished_line_, {});
  while (true) {
    const std::size_t searched = std::max(start + 1, text.size()) - 1;
    ended_ = !append_block(text);
    if (ended_) break;
    if (text.size() <= searched) continue;
    // A final \r may be half of \r\n.
    const auto fresh =
        std::string_view(text).substr(searched, text.size() - searched - text.ends_with('\r'));
    if (const auto last = fresh.find_last_of("\r\n"); last != std::string_view::npos) {
      unfinished_line_ = text.substr(searched + last + 1);
      text.resize(searched + last + 1);
      break;
    }
    if (text.size() - start > limits::record_bytes) {
      fail_at(
          name_, lines_ + 1,
          fmt::format("the line is longer than the limit of {} MB", limits::record_bytes >> 20));
    }
  }
  if (lines_ == 0 && text.compare(start, runtime::utf8_mark.size(), runtime::utf8_mark) == 0) {
    text.erase(start, runtime::utf8_mark.size());
  }
  runtime::unify_line_ends(text, start);
  const auto line_of = [&](std::size_t at) {
    return lines_ + 1 + count_lines(std::string_view(text).substr(start, at - start));
  };
  if (const auto zero = text.find('\0', start); zero != std::string_view::npos) {
    fail_at(name_, line_of(zero),
            "a NUL byte: the file is damaged, is not text, or needs " +
                runtime::setting("data.encoding"));
  }
  if (!fits_encoding_) {
    fail_at(name_, line_of(text.size()),
            fmt::format("not text in {}; give the right {}, or save the whole file as UTF-8",
                        runtime::printable(encoding()), runtime::setting("data.encoding")));
  }
  if (text.size() == start) return false;
  if (text.back() != '\n') text += '\n';
  lines_ += count_lines(std::string_view(text).substr(start));
  return true;
}

// False if this was the last block.
bool TextSource::append_block(std::string& text) {
  const std::size_t start = text.size();
  text += std::exchange(first_bytes_, {});
  const std::size_t before = text.size();
  reader_ ? reader_->append(text, block_bytes) : bytes_.append(text, block_bytes);
  const bool is_last = text.size() - before < block_bytes;
  fits_encoding_ = (reader_ && is_decoded_) || decoder_.decode(text, start, is_last);
  return fits_encoding_ && !is_last;
}

}  // namespace propense::tables
