#include "tables/readers/text_source.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/text.hpp"
#include "tables/limits.hpp"
#include "tables/readers/signatures.hpp"

namespace propense::tables {
namespace {

using namespace std::string_view_literals;

// Small enough to stay in a core's cache from reading to parsing.
constexpr std::size_t block_bytes = 256 << 10;
constexpr auto utf8_mark = "\xef\xbb\xbf"sv;

// Empty for the encodings that agree with ASCII: later bytes tell those apart.
std::string encoding_by_start(std::string_view start) {
  if (start.starts_with(utf8_mark)) return "utf-8";
  if (start.starts_with("\xff\xfe\0\0"sv)) return "utf-32le";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "utf-32be";
  if (start.starts_with("\xff\xfe")) return "utf-16le";
  if (start.starts_with("\xfe\xff")) return "utf-16be";
  if (start.size() < 4) return "";
  if (start[0] != 0 && start[1] == 0 && start[3] == 0) return "utf-16le";
  if (start[0] == 0 && start[1] != 0 && start[2] == 0) return "utf-16be";
  return "";
}

bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  std::size_t i = 0;
  for (std::array<std::uint64_t, 4> words{}; i + sizeof words <= text.size(); i += sizeof words) {
    std::memcpy(words.data(), text.data() + i, sizeof words);
    seen |= words[0] | words[1] | words[2] | words[3];
  }
  for (; i < text.size(); ++i) seen |= static_cast<unsigned char>(text[i]);
  return (seen & 0x8080808080808080) == 0;
}

void unify_line_ends(std::string& text, std::size_t start) {
  std::size_t kept = text.find('\r', start);
  if (kept == std::string_view::npos) return;
  for (std::size_t at = kept; at < text.size();) {
    if (text[at + 1] != '\n') text[kept++] = '\n';
    const std::size_t next = std::min(text.find('\r', at + 1), text.size());
    std::memmove(&text[kept], &text[at + 1], next - at - 1);
    kept += next - at - 1;
    at = next;
  }
  text.resize(kept);
}

}  // namespace

std::int64_t count_lines(std::string_view text) {
  std::int64_t lines = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++lines;
  return lines;
}

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

void fail_at(std::string_view source, std::int64_t line, std::string_view problem) {
  throw InputError(fmt::format("{}:{}: {}", source, line, problem));
}

void TextSource::CloseConverter::operator()(void* converter) const { iconv_close(converter); }

TextSource::TextSource(const DataSpec& spec, const runtime::ThreadPool& pool)
    : name_(spec.source_name()),
      bytes_(spec, pool),
      encoding_(runtime::lower_case(spec.dialect.encoding)),
      encoding_given_(!encoding_.empty()) {
  bytes_.append(undecoded_, block_bytes);
  choose_reader(spec, pool);
  if (reader_) return;
  if (!encoding_given_) encoding_ = encoding_by_start(undecoded_);
  if (encoding_.empty() || encoding_ == "utf-8") return;
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(
        fmt::format("unknown encoding {}; expected a name such as utf-8, utf-16le or "
                    "windows-1252 (iconv --list shows all)",
                    runtime::in_quotes(encoding_)));
  }
  converter_.reset(converter);
}

void TextSource::choose_reader(const DataSpec& spec, const runtime::ThreadPool& pool) {
  if (spec.dialect.format != Format::guess) return;
  auto program = find_reader(spec.dialect.reader);
  if (const auto foreign = program ? std::nullopt : foreign_format(undecoded_)) {
    program = find_reader(foreign->reader);
    if (!program) {
      throw InputError(
          fmt::format("{}: this is {}{}", name_, foreign->advice,
                      foreign->reader.empty()
                          ? ""
                          : fmt::format(" (this Propense was built without the reader '{}')",
                                        foreign->reader)));
    }
  }
  if (!program) return;
  reader_.emplace(*program, spec, bytes_, std::exchange(undecoded_, {}), pool);
  encoding_.clear();  // --encoding was for the reader, which gives UTF-8
  encoding_given_ = false;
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
  if (lines_ == 0 && text.compare(start, utf8_mark.size(), utf8_mark) == 0) {
    text.erase(start, utf8_mark.size());
  }
  unify_line_ends(text, start);
  const auto line_of = [&](std::size_t at) {
    return lines_ + 1 + count_lines(std::string_view(text).substr(start, at - start));
  };
  if (conversion_failed_) {
    fail_at(
        name_, line_of(text.size()),
        fmt::format("not text in {}; give the right --encoding", runtime::printable(encoding_)));
  }
  if (const auto zero = text.find('\0', start); zero != std::string_view::npos) {
    fail_at(name_, line_of(zero),
            "a NUL byte: the file is damaged, is not text, or needs --encoding");
  }
  if (text.size() == start) return false;
  if (text.back() != '\n') text += '\n';
  if (!converter_) decode_bytes(text, start);
  lines_ += count_lines(std::string_view(text).substr(start));
  return true;
}

// False if this was the last block.
bool TextSource::append_block(std::string& text) {
  if (converter_) {
    const bool more = bytes_.append(undecoded_, block_bytes);
    append_converted(text, !more);
    return more && !conversion_failed_;
  }
  text += std::exchange(undecoded_, {});
  const std::size_t before = text.size();
  reader_ ? reader_->append(text, block_bytes) : bytes_.append(text, block_bytes);
  return text.size() - before >= block_bytes;
}

void TextSource::append_converted(std::string& text, bool last) {
  const std::size_t start = text.size();
  std::size_t in_left = undecoded_.size();
  std::size_t out_left = 4 * in_left;
  text.resize(start + out_left);
  char* in = undecoded_.data();
  char* out = text.data() + start;
  const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == std::size_t(-1);
  // EINVAL is a character that goes on in the next block.
  conversion_failed_ = stopped && (errno != EINVAL || last);
  text.resize(text.size() - out_left);
  undecoded_.erase(0, undecoded_.size() - in_left);
}

// A line that is not UTF-8 is Windows-1252. Files that were pasted together have both.
void TextSource::decode_bytes(std::string& text, std::size_t start) {
  const auto block = std::string_view(text).substr(start);
  if (is_ascii(block)) return;
  std::string decoded;
  std::int64_t number = lines_ + 1;
  for (auto rest = block; !rest.empty(); ++number) {
    const auto line = take_line(rest);
    const bool is_utf8 = runtime::is_utf8(line);
    (is_utf8 ? decoded.append(line) : decoded.append(runtime::from_windows_1252(line))) += '\n';
    if (is_ascii(line)) continue;
    const std::string_view found = is_utf8 ? "utf-8" : "windows-1252";
    if (encoding_.empty()) encoding_ = found;
    if (encoding_ == found) continue;
    if (encoding_given_)
      fail_at(name_, number, "not text in utf-8; give the right --encoding, or none");
    if (first_line_in_other_encoding_ == 0) first_line_in_other_encoding_ = number;
  }
  text.replace(start, std::string_view::npos, decoded);
}

}  // namespace propense::tables
