#include "excel/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <memory>
#include <utility>

#include "kit/protocol.hpp"

namespace propense::readers {
namespace {

// Excel's own limits are far lower. These bound what a damaged file can make Expat hold.
constexpr std::size_t most_bytes_between_tags = 4 << 20;
constexpr int most_depth = 64;

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlParser {
 public:
  XmlParser(const std::string& part, const XmlEvents& events) : part_(part), events_(events) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** pairs) {
          guarded(self, [&](XmlParser& own) { own.open(local_name(name), Attributes(pairs)); });
        },
        [](void* self, const char* name) {
          guarded(self, [&](XmlParser& own) { own.close(local_name(name)); });
        });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int length) {
      guarded(self, [&](XmlParser& own) { own.text_.append(text, length); });
    });
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int) {
          guarded(self, [](XmlParser& own) { own.fail("it declares a document type"); });
        });
  }

  // False once the events want no more.
  bool take(std::string_view block, bool is_last) {
    if (is_stopped_) return false;
    if (bytes_since_tag_ > most_bytes_between_tags) fail("a cell or a tag is too long");
    bytes_since_tag_ += block.size();
    const auto status =
        XML_Parse(parser_.get(), block.data(), static_cast<int>(block.size()), is_last ? 1 : 0);
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK && !is_stopped_)
      fail(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    return !is_stopped_;
  }

 private:
  // No exception may pass through C.
  template <class Step>
  static void guarded(void* self, const Step& step) {
    XmlParser& own = *static_cast<XmlParser*>(self);
    if (own.is_stopped_) return;
    try {
      step(own);
    } catch (...) {
      own.failure_ = std::current_exception();
      own.stop();
    }
  }

  void open(std::string_view name, const Attributes& attributes) {
    if (++depth_ > most_depth) fail("its elements are nested too deeply");
    bytes_since_tag_ = 0;
    text_.clear();
    if (events_.open) events_.open(name, attributes);
  }

  void close(std::string_view name) {
    --depth_;
    if (events_.close && !events_.close(name, text_)) stop();
    text_.clear();
  }

  void stop() {
    is_stopped_ = true;
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    refuse_as_damaged(fmt::format("{}: {}", part_, cause));
  }

  const std::string& part_;
  const XmlEvents& events_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  std::string text_;
  std::size_t bytes_since_tag_ = 0;
  int depth_ = 0;
  bool is_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; pair[0] != nullptr; pair += 2) {
    if (local_name(pair[0]) == name && !std::string_view(pair[0]).starts_with("xmlns:"))
      return pair[1];
  }
  return {};
}

void parse_xml(const Archive& archive, const std::string& part, const XmlEvents& events) {
  XmlParser parser(part, events);
  if (!archive(part, [&](std::string_view block) { return parser.take(block, false); }))
    refuse_as_damaged(part + " is not in it");
  parser.take({}, true);
}

void refuse_as_damaged(std::string_view cause) {
  throw Refusal(fmt::format("the workbook is damaged or cut short ({})", cause));
}

void RichText::open(std::string_view name) { in_guide_ = in_guide_ || name == "rPh"; }

void RichText::close(std::string_view name, std::string_view text) {
  if (name == "rPh") in_guide_ = false;
  if (name == "t" && !in_guide_) text_ += text;
}

std::string RichText::take() { return unescaped(std::exchange(text_, {})); }

std::string unescaped(std::string_view text) {
  constexpr std::size_t length = 7;
  std::string plain;
  for (auto at = text.find("_x"); at != text.npos && at + length <= text.size();
       at = text.find("_x")) {
    unsigned code = 0;
    const char* digits = text.data() + at + 2;
    const bool is_escape = std::from_chars(digits, digits + 4, code, 16).ptr == digits + 4 &&
                           digits[4] == '_' && code > 0 && code < 0x80;
    plain += text.substr(0, at);
    plain += is_escape ? static_cast<char>(code) : '_';
    text.remove_prefix(at + (is_escape ? length : 1));
  }
  return plain.append(text);
}

}  // namespace propense::readers
