// Bytes become text here, for tables and YAML alike.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace propense::runtime {

// Turns one file into UTF-8, block by block.
class Decoder {
 public:
  // `encoding` is a name that iconv knows; throws InputError if not. If it is empty, ICU names the
  // encoding at the first block that is not plain ASCII.
  explicit Decoder(std::string_view encoding = {});

  // Replaces the bytes from `start` on, of which some may be held back for the next call. False if
  // they do not fit the encoding: `text` then ends where they stop fitting.
  bool decode(std::string& text, std::size_t start, bool is_last);

  // In lower case. Empty while none was given and all is ASCII.
  const std::string& encoding() const { return encoding_; }

 private:
  struct Close {
    void operator()(void* converter) const;
  };

  void use(std::string_view encoding);

  std::string encoding_;
  std::unique_ptr<void, Close> converter_;  // none for UTF-8
  std::string held_;
};

// Turns \r\n and \r into \n, from `start` on.
void unify_line_ends(std::string& text, std::size_t start);

inline constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

// A small text file as UTF-8, with \n line ends and without a mark. Throws InputError, naming
// `source` and the line, if it is not text.
std::string plain_text(std::string_view bytes, std::string_view source);

}  // namespace propense::runtime
