// One-file HTML pages that work offline, and in which users' text stays text.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace propense::report {

// For an element's content or a quoted attribute. Control characters and broken UTF-8 become \xNN,
// and overrides of the writing direction \uNNNN.
std::string escape_html(std::string_view text);

// JSON without a character that could end a <script> element or open a comment in it. Its string
// values spell out the same characters as escape_html does.
std::string script_json(const nlohmann::ordered_json& value);

// A file of report/assets, by its name. They are compiled in.
std::string_view asset(std::string_view name);

struct Page {
  std::string title{};        // plain text
  std::string body{};         // HTML, for the inside of <main>
  std::string_view style{};   // follows assets/page.css
  std::string_view script{};  // follows Chart.js and assets/page.js, and finds `data` in page.data
};

// Whether the text, or its first kilobyte, is that of a page from render_page.
bool is_own_page(std::string_view html);

// The page forbids itself every request to the network.
std::string render_page(const Page& page, const nlohmann::ordered_json& data);

}  // namespace propense::report
