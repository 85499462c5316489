#include "experiments/page.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "experiments/table_formats.hpp"
#include "report/html.hpp"

namespace propense::experiments {
namespace {

using Json = nlohmann::ordered_json;
using Tables = std::vector<const Comparison*>;

std::string rows_html(const std::vector<Grid::Line>& lines, std::string_view tag) {
  std::string html;
  for (const auto& line : lines) {
    html += "<tr>";
    for (const auto& cell : line) {
      const std::string text = report::escape_html(cell.text) + (cell.is_worse ? " †" : "");
      html += fmt::format("<{0}>{1}</{0}>", &cell == line.data() ? "th" : tag,
                          cell.is_best ? "<strong>" + text + "</strong>" : text);
    }
    html += "</tr>\n";
  }
  return html;
}

std::string table_html(const Comparison& table) {
  const Grid grid = grid_of(table);
  return fmt::format(
      "<div class=\"scroll\"><table><caption>{}</caption>\n<thead>{}</thead>\n<tbody>{}</tbody>\n"
      "<tfoot>{}</tfoot></table></div>\n",
      report::escape_html(table.title()), rows_html({grid.head}, "th"), rows_html(grid.body, "td"),
      rows_html(grid.foot, "td"));
}

std::string folded(std::string_view summary, std::string_view html, bool is_open = false) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "",
                     summary, html);
}

// Lines over a swept number if `steps` has one for each, else bars for `whole`.
Json figure_of(const Comparison& whole, Tables steps) {
  const auto position = [](const Comparison* step) { return step->labels.position; };
  const bool is_curve = !steps.empty() && std::ranges::all_of(steps, [&](const Comparison* step) {
    return position(step).has_value();
  });
  if (!is_curve) steps = {&whole};
  std::ranges::sort(steps, {}, position);
  Json panels = Json::array();
  for (std::size_t row = 0; row < whole.rows.size(); ++row) {
    Json series = Json::array();
    for (const auto& method : whole.methods) {
      Json& points = series.emplace_back(Json::array());
      for (const Comparison* step : steps) {
        const auto column = std::ranges::find(step->methods, method);
        const auto entry = column == step->methods.end()
                               ? Comparison::Entry{}
                               : step->rows[row].entries[column - step->methods.begin()];
        points.push_back({{"at", position(step).value_or(0)},
                          {"mean", entry.mean},
                          {"error", entry.standard_error}});
      }
    }
    panels.push_back({{"data", whole.rows[row].name}, {"series", series}});
  }
  return {{"metric", whole.metric->title},
          {"axis", is_curve ? Json(steps[0]->labels.axis) : Json()},
          {"methods", whole.methods},
          {"panels", panels}};
}

std::string family_html(const std::string& family, std::span<const Comparison> tables,
                        Json& figures) {
  std::string html = fmt::format("<section><h2>Labels: {}</h2>\n", report::escape_html(family));
  for (const Metric& metric : metrics) {
    Tables chosen;
    for (const Comparison& table : tables) {
      if (table.labels.family == family && table.metric == &metric) chosen.push_back(&table);
    }
    if (chosen.empty()) continue;
    const Tables steps(chosen.begin() + 1, chosen.end());
    std::string part = fmt::format("<figure data-figure=\"{}\"></figure>\n{}", figures.size(),
                                   table_html(*chosen[0]));
    figures.push_back(figure_of(*chosen[0], steps));
    std::string step_tables;
    for (const Comparison* step : steps) step_tables += table_html(*step);
    if (!steps.empty()) part += folded("Each setting", step_tables);
    html += folded(metric.title, part, metric.is_headline);
  }
  return html + "</section>\n";
}

}  // namespace

std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         std::span<const std::string> warnings) {
  std::string body = fmt::format(
      "<h1>Experiment results</h1>\n<p>Data sets: {}. Labelings: {}. Methods: {}. Seed: {}.",
      plan.data.size(), plan.labels.size(), plan.methods.size(), plan.seed);
  if (std::ranges::any_of(plan.labels, [](const auto& entry) { return entry.fixed.empty(); })) {
    body += fmt::format(" Repeats: {}, each testing on {:g}% of {} rows.", plan.repeats,
                        100 * plan.test_fraction,
                        plan.max_rows ? fmt::format("at most {}", *plan.max_rows) : "the");
  }
  body += fmt::format("</p>\n<p class=\"note\">{}</p>\n", report::escape_html(legend("bold")));

  Json figures = Json::array();
  for (const auto& members : plan.families_of_labels()) {
    body += family_html(plan.labels[members[0]].title.family, tables, figures);
  }
  if (!warnings.empty()) {
    body += "<section><h2>Failures and warnings</h2>\n<ul>\n";
    for (const auto& warning : warnings) body += "<li>" + report::escape_html(warning) + "</li>\n";
    body += "</ul></section>\n";
  }
  Json methods = Json::array();
  for (const auto& method : plan.methods) methods.push_back(method.title.name);
  return report::render_page(
      {"Experiment results", body, report::asset("experiment.css"), report::asset("experiment.js")},
      {{"methods", methods}, {"figures", figures}});
}

}  // namespace propense::experiments
