#include "runtime/decoder.hpp"

#include "propense/errors.hpp"
#include "support/catch.hpp"

using namespace propense::runtime;
using Catch::Contains;

namespace {

// In blocks of `size` bytes. What does not fit the encoding ends the text with a question mark.
std::string decoded(std::string_view bytes, std::size_t size, std::string_view encoding = {}) {
  Decoder decoder(encoding);
  std::string text;
  for (std::size_t at = 0; at <= bytes.size(); at += size) {
    const std::size_t start = text.size();
    text += bytes.substr(at, size);
    if (!decoder.decode(text, start, at + size > bytes.size())) return text + "?";
  }
  return text;
}

}  // namespace

// Left to itself, ICU takes several of these for Czech, Turkish, Russian or UTF-16.
TEST_CASE("one accent among numbers reads right in UTF-8 and in Windows-1252") {
  const std::vector<std::pair<std::string, std::string>> words = {
      {"é", "\xe9"},
      {"Tromsø", "Troms\xf8"},
      {"Niño", "Ni\xf1o"},
      {"Þór", "\xde\xf3r"},
      {"città", "citt\xe0"},
      {"€5", "\x80\x35"},
      {"œuvre", "\x9cuvre"},
      {"Besançon", "Besan\xe7on"},
      {"m²", "m\xb2"},
      {"O’Neil", "O\x92Neil"},
      {"1\u00a0234", "1\xa0\x32\x33\x34"},
      {"Århus", "\xc5rhus"}};
  const std::string header = GENERATE("a,b", "nom;ville", "patient_id,visit_date");
  const std::string end = GENERATE("", "\r\n");
  const std::string start = header + "\r\n0,41.25\r\n1,";
  for (const auto& [utf8, western] : words) {
    const std::string text = std::string(start).append(utf8).append(end);
    CHECK(decoded(text, 1000) == text);
    CHECK(decoded(std::string(start).append(western).append(end), 1000) == text);
  }
}

TEST_CASE("the first accent may come late, and a block may end inside any character") {
  const std::size_t size = 64;
  for (std::size_t lead = 1000; lead < 1000 + size; ++lead) {
    const std::string start(lead, '1');
    const std::string text = start + "€" + std::string(200, '2') + "é\n";
    CHECK(decoded(text, size) == text);
    CHECK(decoded(start + "\x80" + std::string(200, '2') + "\xe9\n", size) == text);
  }
  using namespace std::string_literals;
  for (const std::size_t odd : {5, 7, 9})
    CHECK(decoded("a\0,\0\x3d\xd8\x00\xde\n\0"s, odd, "UTF-16LE") == "a,😀\n");
}

TEST_CASE("text ends where the bytes stop fitting the encoding") {
  const std::string rows(300, '1');
  CHECK(decoded("é" + rows + "\xe9" + rows, 64) == "é" + rows + "?");
  CHECK(decoded("\xef\xbb\xbfx\xe9\n", 64) == "\xef\xbb\xbfx?");
  CHECK(decoded("x\xe9\n", 64, "utf-8") == "x?");
  CHECK(decoded("x\xf4\x90\x80\x80", 64, "utf-8") == "x?");
  CHECK(decoded("x\xe4\xe0", 64, "windows-1251") == "xда");
  CHECK_THROWS_WITH(Decoder("klingon"), Contains("unknown encoding 'klingon'"));
  CHECK_THROWS_WITH(plain_text("\xef\xbb\xbfx: 1\r\ny: \xe9\r\n", "p.yaml"),
                    "p.yaml:2: not text in utf-8; save the file as UTF-8");
}
