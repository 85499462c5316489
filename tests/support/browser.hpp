// Opens pages in headless Chromium.
#pragma once

#include <string>

namespace propense::testing {

// Loads `html` in a frame `width` pixels wide, and returns the JSON of the JavaScript `expression`
// once the page has loaded. There, `errors` lists what the page threw and each request that its
// policy refused.
std::string in_browser(const std::string& html, const std::string& expression, int width = 1100);

}  // namespace propense::testing
