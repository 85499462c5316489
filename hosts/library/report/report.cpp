#include "report/report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"

namespace propense::report {

std::string render_report(const inference::Summary& summary, const inference::HiddenList& list,
                          Home home) {
  Telling telling(summary, list);
  telling.has_folder = home == Home::folder;
  const auto gaps = column_gaps(telling);
  const std::string file = telling.spec.data.file.filename().string();
  const std::string title = "Hidden positives in " + (file == "-" ? "the table" : file);
  std::string body = fmt::format(
      "<header>\n<h1>{}</h1>\n<p class=\"note\">{} rows · {} {} · method {}</p>\n</header>\n",
      escape_html(title), markup::count(summary.rows), markup::count(summary.labeled),
      telling.marked(), escape_html(telling.spec.method.name));
  PageData data = PageData::object();
  body += opening(telling, gaps);
  body += groups_section(telling, gaps, data);
  body += list_section(telling, data);
  body += assumptions_section(telling, data);
  body += drivers_section(telling, data);
  body += scores_section(telling, data);
  body += warnings_section(telling);
  if (telling.has_folder) body += commands_section(telling);
  const std::string script = fmt::format("{}{}", asset("report.js"), asset("list.js"));
  return render_page({title, body, asset("report.css"), script}, data);
}

}  // namespace propense::report
