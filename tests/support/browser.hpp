// Opens pages in headless Chromium.
#pragma once

#include <cstdint>
#include <string>

namespace propense::testing {

enum class Theme : std::uint8_t { light, dark };

// Loads `html` in a frame `width` pixels wide, and returns the JSON of the JavaScript `expression`
// once the page has loaded. A promise is awaited. The expression may use:
//   errors           what the page threw, and each request that its policy refused
//   await unfold()   opens every <details>, and waits for the page to follow
//   clipped()        the elements that reach past the frame or hide some of their content
//   broken()         the words of up to 15 letters that run over the end of a line
//   cells(table)     the text of a table, row by row
std::string in_browser(const std::string& html, const std::string& expression, int width = 1100,
                       Theme theme = Theme::light);

}  // namespace propense::testing
