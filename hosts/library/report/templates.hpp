// All markup and wording is in Mustache templates, which are compiled in. Code builds only a view.
//
// In a template, {{>name}} is the file name.mustache, without its last line break. A backslash at
// the end of a line joins the next to it, without its indent. {{{assets/page.css}}} is that file,
// and no other tag goes unescaped.
//
// A view holds figures as numbers, and the template names their format from numbers.cpp:
// {{hidden|rough}} gives "1,200", or "900 to 1,500" for a pair. A section can open on that text.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace propense::report {

// Figures and flags. Null, NaN and "" are false. Each item of a list also has the flags `first` and
// `last`. An item that is no object goes by the name `item`.
using View = nlohmann::ordered_json;

using Escape = std::string (*)(std::string_view);

// For an element's content or a quoted attribute. Control characters and broken UTF-8 become \xNN,
// and overrides of the writing direction \uNNNN.
std::string escape_html(std::string_view text);
std::string escape_terminal(std::string_view text);

// Every value passes through `escape`. The flag `html` tells a shared partial whether it may use
// markup. Throws std::logic_error if the template names what the view lacks.
std::string render(std::string_view source, const View& view, Escape escape);

// A page that stands between {{>page-start}} and {{>page-end}} works offline, and forbids itself
// every request to the network. Its scripts find `data` in page.data.
std::string render_page(std::string_view source, View view, View data);

// An earlier run's page would be taken for this one's. A page that is not ours is left alone.
void remove_own_page(const std::filesystem::path& file);

// A style sheet, a script or a template, by its file's name.
std::string_view asset(std::string_view name);

}  // namespace propense::report
