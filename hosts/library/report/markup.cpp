#include "report/markup.hpp"

#include <fmt/format.h>

#include <cmath>

namespace propense::report::markup {

std::string percent(double share) {
  const bool is_small = share > 0 && share < 0.01;
  const int decimals = is_small ? -static_cast<int>(std::floor(std::log10(share))) - 1 : 1;
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string whole_percent(double share) {
  return share > 0 && share < 0.095 ? fmt::format("{:.1f}%", 100 * share)
                                    : fmt::format("{:.0f}%", 100 * share);
}

std::string between(const statistics::Interval& ends, std::string (*format)(double)) {
  return format(ends.low) + " to " + format(ends.high);
}

std::string p_value(double p) { return p < 0.001 ? "p < 0.001" : fmt::format("p = {:.3f}", p); }

std::string count(double value) { return fmt::to_string(fmt::group_digits(std::llround(value))); }

std::string paragraph(std::string_view content) { return fmt::format("<p>{}</p>\n", content); }

std::string note(std::string_view content) {
  return fmt::format("<p class=\"note\">{}</p>\n", content);
}

std::string strong(std::string_view content) { return fmt::format("<strong>{}</strong>", content); }

std::string section(std::string_view id, std::string_view heading, std::string_view content) {
  return fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, heading, content);
}

std::string details(std::string_view label, std::string_view content) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", label, content);
}

std::string figure(std::string_view id, std::string_view title, std::string_view caption) {
  return fmt::format(
      "<figure><h3>{1}</h3><div class=\"chart\"><canvas id=\"{0}-chart\" role=\"img\" "
      "aria-label=\"{1}\"></canvas></div><figcaption>{2}</figcaption></figure>\n",
      id, title, caption);
}

std::string table(const Cells& header, const std::vector<Cells>& rows) {
  std::string html = "<div class=\"scroll\"><table>\n<thead><tr>";
  for (const auto& name : header) html += fmt::format("<th scope=\"col\">{}</th>", name);
  html += "</tr></thead>\n<tbody>\n";
  for (const Cells& row : rows) {
    html += fmt::format("<tr><th scope=\"row\">{}</th>", row.front());
    for (std::size_t j = 1; j < row.size(); ++j) html += fmt::format("<td>{}</td>", row[j]);
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace propense::report::markup
