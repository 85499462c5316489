#include <cctype>
#include <set>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"
#include "runtime/text.hpp"

namespace propense::report {
namespace {

// As a warning quotes them: the names that belong to no single row.
std::set<std::string> quoted_names(const Telling& telling) {
  const tables::DataSpec& table = telling.spec.data;
  std::vector<std::string> names = telling.fit.model.encoder.source_names();
  names.insert(names.end(),
               {telling.fit.data.id_name, telling.spec.method.name, "propense review"});
  for (const auto& role : tables::roles) names.push_back(table.*role.column);
  for (const auto& column : telling.fit.data.features.left_out) names.push_back(column.name);
  for (const auto& reading : telling.found.readings) names.push_back(reading.name);
  std::set<std::string> quoted;
  for (const auto& name : names) quoted.insert(runtime::in_quotes(name));
  return quoted;
}

// A quote may hold apostrophes, so it ends only at one that ends a word.
std::string without_cells(std::string text, const std::set<std::string>& names) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto start = text.find('\''); start != std::string::npos;
       start = text.find('\'', start + 1)) {
    if (start > 0 && is_letter(start - 1)) continue;
    auto end = text.find('\'', start + 1);
    while (end != std::string::npos && is_letter(end + 1)) end = text.find('\'', end + 1);
    if (end == std::string::npos) break;
    if (names.contains(text.substr(start, end - start + 1))) {
      start = end;
    } else {
      text.replace(start, end - start + 1, "(left out)");
    }
  }
  return text;
}

}  // namespace

std::vector<std::string> shown_warnings(const Telling& telling) {
  std::vector<std::string> warnings = texts_of(telling.summary.warnings);
  if (telling.spec.report_rows) return warnings;
  const auto names = quoted_names(telling);
  for (std::string& warning : warnings) warning = without_cells(std::move(warning), names);
  return warnings;
}

std::string warnings_section(const Telling& telling) {
  std::string items;
  for (const auto& warning : shown_warnings(telling))
    items += "<li>" + escape_html(warning) + "</li>\n";
  return items.empty() ? "" : markup::section("warnings", "Warnings", "<ul>\n" + items + "</ul>\n");
}

}  // namespace propense::report
