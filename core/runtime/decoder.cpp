#include "runtime/decoder.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace {

// ICU is asked only which form of Unicode this is, if any. It tells code pages apart by the letter
// frequencies of prose, so in a table it takes a Western name for Czech or Turkish.
std::string detected_encoding(std::string_view bytes) {
  constexpr int confidence_by_chance = 20;  // one stray NUL earns UTF-16 that much
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status))
    return marked;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), size, &status);
  std::int32_t count = 0;
  const UCharsetMatch** likeliest_first = ucsdet_detectAll(detector.getAlias(), &count, &status);
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  for (const UCharsetMatch* match : std::span(likeliest_first, count)) {
    std::string name = ucsdet_getName(match, &status);
    if (name.starts_with("UTF") && ucsdet_getConfidence(match, &status) > confidence_by_chance)
      return name;
  }
  return "windows-1252";
}

}  // namespace

void Decoder::Close::operator()(void* converter) const { iconv_close(converter); }

Decoder::Decoder(std::string_view encoding) { use(encoding); }

void Decoder::use(std::string_view encoding) {
  encoding_ = lower_case(encoding);
  if (encoding_.empty() || encoding_ == "utf-8") return;
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(
        fmt::format("unknown encoding {}; expected a name such as utf-8, utf-16le or "
                    "windows-1252 (iconv --list shows all)",
                    in_quotes(encoding_)));
  }
  converter_.reset(converter);
}

bool Decoder::decode(std::string& text, std::size_t start, bool is_last) {
  const bool has_waited = !held_.empty();
  text.insert(start, std::exchange(held_, {}));
  const auto bytes = std::string_view(text).substr(start);
  if (encoding_.empty()) {
    if (ascii_length(bytes) == bytes.size() && bytes.find('\0') == bytes.npos) return true;
    // The block's end may cut the only telling character, so ICU sees the next block too.
    if (!is_last && !has_waited) {
      held_ = bytes;
      text.resize(start);
      return true;
    }
    use(detected_encoding(bytes));
  }
  if (converter_) {
    held_ = bytes;
    char* in = held_.data();
    std::size_t in_left = held_.size();
    std::size_t out_left = 4 * in_left;
    text.resize(start + out_left);
    char* out = text.data() + start;
    iconv(converter_.get(), &in, &in_left, &out, &out_left);
    text.resize(text.size() - out_left);
    held_.erase(0, held_.size() - in_left);
  } else {
    held_ = bytes.substr(utf8_length(bytes));
    text.resize(text.size() - held_.size());
  }
  constexpr std::size_t longest_character = 4;
  return held_.empty() || (!is_last && held_.size() < longest_character);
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

std::string plain_text(std::string_view bytes, std::string_view source) {
  std::string text(bytes);
  Decoder decoder;
  const bool fits = decoder.decode(text, 0, true);
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  unify_line_ends(text, 0);
  const auto good = std::string_view(text).substr(0, text.find('\0'));
  if (!fits || good.size() < text.size()) {
    throw InputError(fmt::format("{}:{}: not text in {}; save the file as UTF-8", source,
                                 1 + std::ranges::count(good, '\n'), decoder.encoding()));
  }
  return text;
}

}  // namespace propense::runtime
