#include "experiments/page.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "experiments/caveats.hpp"
#include "experiments/figures.hpp"
#include "experiments/glossary.hpp"
#include "experiments/table_formats.hpp"
#include "experiments/verdict.hpp"
#include "report/html.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using Json = nlohmann::ordered_json;
using Tables = std::vector<const Comparison*>;
using report::escape_html;

// Isolated, so that a name in a right-to-left script leaves the sentence around it in order.
std::string name_html(std::string_view name) {
  return fmt::format("<bdi class=\"name\">{}</bdi>", escape_html(name));
}

std::string rows_html(const std::vector<Grid::Line>& lines, bool is_head = false) {
  std::string html;
  for (const auto& line : lines) {
    html += "<tr>";
    for (const auto& cell : line) {
      const bool is_name = is_head || &cell == line.data();
      std::string text = escape_html(cell.text) + cell.mark();
      // A tight table sets what follows the number on a second line.
      if (const auto space = cell.text.find(' '); !is_name && space != std::string::npos) {
        text = fmt::format("{} <span>{}</span>", text.substr(0, space), text.substr(space + 1));
      }
      if (cell.is_best()) text = fmt::format("<strong>{}</strong>", text);
      html += is_name ? fmt::format("<th scope=\"{}\">{}</th>", is_head ? "col" : "row", text)
                      : fmt::format("<td>{}</td>", text);
    }
    html += "</tr>\n";
  }
  return html;
}

std::string table_html(const Comparison& table) {
  const Grid grid = grid_of(table);
  return fmt::format(
      "<div class=\"scroll\"><table class=\"results\" data-metric=\"{}\" data-labels=\"{}\">"
      "<caption>{}</caption>\n<thead>{}</thead>\n<tbody>{}</tbody>\n<tfoot>{}</tfoot></table></"
      "div>\n",
      table.metric->name, escape_html(table.labels.name), escape_html(table.title()),
      rows_html({grid.head}, true), rows_html(grid.body), rows_html(grid.foot));
}

std::string folded(std::string_view summary, std::string_view html, bool is_open = false) {
  return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "",
                     summary, html);
}

// The table of the whole family comes first, and then those of its settings, if it has several.
Tables tables_of(std::span<const Comparison> tables, const std::string& family,
                 const Metric& metric) {
  Tables chosen;
  for (const Comparison& table : tables) {
    if (table.labels.family == family && table.metric == &metric) chosen.push_back(&table);
  }
  return chosen;
}

std::string first_html(const Comparison& table) {
  std::vector<std::string> first;
  for (const auto k : table.ranking()) {
    if (table.deciding()[k].is_best()) first.push_back(name_html(table.methods[k]));
  }
  return runtime::joined(first);
}

// An average over a sweep can hide that the first place changes hands, or be missing altogether.
std::string changes_html(const Tables& chosen) {
  std::vector<std::pair<std::string, std::size_t>> wins;
  for (const Comparison* step : std::span(chosen).subspan(1)) {
    if (step->ranking().empty()) continue;
    const std::string first = first_html(*step);
    const auto found = std::ranges::find(wins, first, [](const auto& win) { return win.first; });
    ++(found != wins.end() ? *found : wins.emplace_back(first, 0)).second;
  }
  if (wins.empty() || (wins.size() == 1 && wins[0].first == first_html(*chosen[0]))) return "";
  std::vector<std::string> parts(wins.size());
  std::ranges::transform(wins, parts.begin(), [](const auto& win) {
    return fmt::format("to {} in {}", win.first, win.second);
  });
  return fmt::format(" Taking the {} settings one by one, first place goes {}.", chosen.size() - 1,
                     runtime::joined(parts, ", and "));
}

std::string verdict_html(const Comparison& table, std::string_view more = "") {
  const Verdict verdict = verdict_of(table, name_html);
  return fmt::format("<p class=\"verdict\">{} {}{}</p>\n", verdict.winner, verdict.evidence, more);
}

std::string metric_html(const Tables& chosen, bool is_open, Json& figures) {
  const Comparison& whole = *chosen[0];
  const Tables steps(chosen.begin() + 1, chosen.end());
  const auto place = [&](Json figure) {
    figures.push_back(std::move(figure));
    return fmt::format("<div data-figure=\"{}\"></div>\n", figures.size() - 1);
  };
  std::string html = fmt::format("<p class=\"note\">{}</p>\n{}", meaning_of(*whole.metric),
                                 verdict_html(whole, changes_html(chosen)));
  if (!whole.overall.empty() && !whole.ranking().empty() && whole.has_all_pairs()) {
    html += place(ranks_figure(whole));
  }
  html += place(panels_figure(whole, steps));
  html += table_html(whole);
  html +=
      "<p class=\"note key\">Mean ± standard error. <strong>Bold</strong>: the best. †: "
      "significantly "
      "worse than the best. ?: too few repeats or data sets to tell.</p>\n";
  std::string step_tables;
  for (const Comparison* step : steps) step_tables += table_html(*step) + verdict_html(*step);
  if (!steps.empty()) html += folded("Each setting", step_tables, whole.ranking().empty());
  return folded(fmt::format("{} <span class=\"note\">({})</span>", whole.metric->title,
                            direction_of(*whole.metric)),
                html, is_open);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string design_html(const Plan& plan) {
  std::string text =
      fmt::format("{} on {}, under {}.", counted(plan.methods.size(), "method"),
                  counted(plan.data.size(), "data set"), counted(plan.labels.size(), "labeling"));
  if (std::ranges::any_of(plan.labels, [](const auto& entry) { return entry.fixed.empty(); })) {
    const std::string rows = plan.max_rows ? fmt::format("at most {}", *plan.max_rows) : "the";
    text +=
        plan.has_folds
            ? fmt::format(" Each repeat tests on one of {} folds of {} rows.", plan.repeats, rows)
            : fmt::format(" {}, testing on {:g}% of {} rows.", counted(plan.repeats, "repeat"),
                          100 * plan.test_fraction, rows);
  }
  return fmt::format("<p class=\"note\">{} Seed {}.</p>\n", text, plan.seed);
}

// A line for each metric: who is first, and whether significantly.
std::string winners_html(const Plan& plan, std::span<const Comparison> tables,
                         const std::string& family) {
  std::string rows;
  for (const Metric* metric : plan.metrics) {
    const Tables chosen = tables_of(tables, family, *metric);
    if (chosen.empty() || chosen[0]->ranking().empty()) continue;
    rows += fmt::format(
        "<tr><th scope=\"row\">{} <span "
        "class=\"note\">({})</span></th><td>{}</td><td>{}</td></tr>\n",
        metric->title, direction_of(*metric), first_html(*chosen[0]),
        verdict_of(*chosen[0], name_html).brief);
  }
  if (rows.empty()) return "";
  return fmt::format(
      "<div class=\"scroll\"><table class=\"winners\"><thead><tr><th scope=\"col\">Metric</th>"
      "<th scope=\"col\">First</th><th scope=\"col\">Significant?</th></tr></thead>\n"
      "<tbody>{}</tbody></table></div>\n",
      rows);
}

// The first metric decides.
std::string opening_html(const Plan& plan, std::span<const Comparison> tables, bool has_warnings) {
  const auto families = plan.families_of_labels();
  std::string html;
  std::int64_t failed = 0;
  for (std::size_t k = 0; k < families.size(); ++k) {
    const Tables chosen =
        tables_of(tables, plan.labels[families[k][0]].title.family, *plan.metrics[0]);
    if (chosen.empty()) continue;
    const Verdict verdict = verdict_of(*chosen[0], name_html);
    html += fmt::format(
        "<div class=\"finding\"><a href=\"#labels-{}\">{}</a>\n<p "
        "class=\"lead\">{}</p>\n<p>{}{}</p></div>\n",
        k + 1, escape_html(chosen[0]->title()), verdict.winner, verdict.evidence,
        changes_html(chosen));
    for (const Comparison* table : chosen) {
      if (table->settings > 1) continue;
      for (const auto& row : table->rows) {
        for (const auto& entry : row.entries) failed += entry.failed;
      }
    }
  }
  for (const auto& caveat : caveats_of(plan)) {
    html += fmt::format("<p class=\"caveat\">{}</p>\n", escape_html(caveat));
  }
  for (const auto& method : plan.methods) {
    if (!method.sees_truth) continue;
    html += fmt::format(
        "<p class=\"note\">{} is trained on the true classes. It shows what full labels would "
        "give, "
        "and is not ranked.</p>\n",
        name_html(method.title.name));
  }
  html += "<p class=\"note\">";
  if (failed > 0) html += fmt::format("<strong>{} failed.</strong> ", counted(failed, "cell"));
  if (has_warnings) html += "See the <a href=\"#warnings\">failures and warnings</a>. ";
  html +=
      "The methods, metrics and terms are <a href=\"#glossary\">explained at the end</a>.</p>\n";
  return fmt::format("<div id=\"answer\">\n{}</div>\n", html);
}

}  // namespace

std::string results_page(const Plan& plan, std::span<const Comparison> tables,
                         std::span<const std::string> warnings) {
  std::string body = "<h1>Experiment results</h1>\n" + design_html(plan) +
                     opening_html(plan, tables, !warnings.empty());
  Json figures = Json::array();
  std::size_t number = 0;
  for (const auto& members : plan.families_of_labels()) {
    const std::string& family = plan.labels[members[0]].title.family;
    body += fmt::format("<section id=\"labels-{}\"><h2>Labels: {}</h2>\n{}{}", ++number,
                        escape_html(family), labels_html(plan, members),
                        winners_html(plan, tables, family));
    for (const Metric* metric : plan.metrics) {
      const Tables chosen = tables_of(tables, family, *metric);
      if (!chosen.empty()) body += metric_html(chosen, plan.is_headline(*metric), figures);
    }
    body += "</section>\n";
  }
  if (!warnings.empty()) {
    body += "<section id=\"warnings\"><h2>Failures and warnings</h2>\n<ul>\n";
    for (const auto& warning : warnings) body += "<li>" + escape_html(warning) + "</li>\n";
    body += "</ul></section>\n";
  }
  body += fmt::format(
      "<section id=\"glossary\"><h2>How to read this page</h2>\n<p>{}</p>\n{}</section>\n",
      escape_html(legend("bold")), glossary_html(plan, tables));

  Json methods = Json::array();
  for (const auto& method : plan.methods) methods.push_back(method.title.name);
  return report::render_page(
      {"Experiment results", body, report::asset("experiment.css"), report::asset("experiment.js")},
      {{"methods", methods}, {"figures", figures}});
}

}  // namespace propense::experiments
