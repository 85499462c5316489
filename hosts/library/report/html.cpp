#include "report/html.hpp"

#include <fmt/format.h>

#include <initializer_list>
#include <nlohmann/json.hpp>

#include "runtime/text.hpp"

namespace propense::report {
namespace {

struct Escape {
  char letter;
  std::string_view spelling;
};

std::string escaped(std::string_view text, std::initializer_list<Escape> escapes) {
  std::string result;
  result.reserve(text.size());
  for (const char letter : text) {
    const auto* found = std::ranges::find(escapes, letter, &Escape::letter);
    result += found != escapes.end() ? found->spelling : std::string_view(&letter, 1);
  }
  return result;
}

// A script sets these strings on a canvas or as text, where an override would still act.
void make_printable(nlohmann::ordered_json& value) {
  if (value.is_string()) value = runtime::printable(value.get_ref<const std::string&>(), true);
  if (!value.is_structured()) return;
  for (auto& member : value) make_printable(member);
}

constexpr std::string_view shell = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="generator" content="Propense">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}{}</style>
</head>
<body>
<main>
{}</main>
<script type="application/json" id="page-data">{}</script>
<script>
/*
{}*/
{}</script>
<script>
{}{}</script>
</body>
</html>
)";

}  // namespace

std::string escape_html(std::string_view text) {
  return escaped(runtime::printable(text, true),
                 {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string script_json(const nlohmann::ordered_json& value) {
  nlohmann::ordered_json shown = value;
  make_printable(shown);
  // These occur only inside strings, where their \u escapes mean the same.
  return escaped(shown.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace),
                 {{'<', "\\u003c"}, {'>', "\\u003e"}, {'&', "\\u0026"}});
}

bool is_own_page(std::string_view html) {
  return html.find(R"(<meta name="generator" content="Propense">)") != std::string_view::npos;
}

std::string render_page(const Page& page, const nlohmann::ordered_json& data) {
  return fmt::format(shell, escape_html(page.title), asset("page.css"), page.style, page.body,
                     script_json(data), asset("chart-licence.txt"), asset("chart.min.js"),
                     asset("page.js"), page.script);
}

}  // namespace propense::report
