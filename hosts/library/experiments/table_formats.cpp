#include "experiments/table_formats.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "experiments/paired_tests.hpp"
#include "experiments/verdict.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using Entry = Comparison::Entry;
using runtime::joined;
using runtime::printable;

std::string number(double value, int decimals) {
  return std::isnan(value) ? "" : fmt::format("{:.{}f}", value, decimals);
}

template <class Show>
std::vector<std::string> shown(const Grid::Line& line, const Show& show) {
  std::vector<std::string> texts(line.size());
  std::ranges::transform(line, texts.begin(), show);
  return texts;
}

std::vector<Grid::Line> lines_of(const Grid& grid) {
  std::vector<Grid::Line> lines{grid.head};
  lines.insert(lines.end(), grid.body.begin(), grid.body.end());
  lines.insert(lines.end(), grid.foot.begin(), grid.foot.end());
  return lines;
}

std::string aligned(const std::vector<std::vector<std::string>>& lines) {
  // The columns that a text takes, from how much fmt pads it to a width that it cannot reach.
  const auto width_of = [](const std::string& text) {
    return 2 * text.size() - (fmt::formatted_size("{:{}}", text, 2 * text.size()) - text.size());
  };
  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j)
      widths[j] = std::max(widths[j], width_of(line[j]));
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j)
      text += fmt::format("  {:{}}", line[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string escape_markdown(std::string_view plain) {
  const std::string text = printable(plain);
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto is_word = [&](std::size_t at) {
      return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    const bool is_harmless = text[i] == '_' && is_word(i - 1) && is_word(i + 1);
    if (text[i] == '<') {
      escaped += "&lt;";
      continue;
    }
    if (!is_harmless && std::string_view("\\`*_[]>|#~&$!").find(text[i]) != std::string::npos)
      escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

std::string escape_latex(std::string_view plain) {
  static const std::map<std::string_view, std::string_view> spellings{{"\\", "\\textbackslash{}"},
                                                                      {"~", "\\textasciitilde{}"},
                                                                      {"^", "\\textasciicircum{}"},
                                                                      {"<", "\\textless{}"},
                                                                      {">", "\\textgreater{}"},
                                                                      {"|", "\\textbar{}"},
                                                                      {"[", "{[}"},
                                                                      {"]", "{]}"},
                                                                      {"*", "{*}"},
                                                                      {"±", "$\\pm$"},
                                                                      {"†", "\\dag{}"},
                                                                      {"{", "\\{"},
                                                                      {"}", "\\}"},
                                                                      {"_", "\\_"},
                                                                      {"&", "\\&"},
                                                                      {"%", "\\%"},
                                                                      {"$", "\\$"},
                                                                      {"#", "\\#"}};
  const std::string text = printable(plain);
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const auto special = std::ranges::find_if(
        spellings, [&](const auto& spelling) { return rest.starts_with(spelling.first); });
    const bool is_special = special != spellings.end();
    escaped += is_special ? special->second : rest.substr(0, 1);
    rest.remove_prefix(is_special ? special->first.size() : 1);
  }
  return escaped;
}

}  // namespace

std::string estimate_text(const Entry& entry) {
  if (std::isnan(entry.mean)) return entry.failed > 0 ? "failed" : "";
  std::string text = number(entry.mean, 3);
  if (!std::isnan(entry.standard_error)) text += " ± " + number(entry.standard_error, 3);
  return entry.failed > 0 ? fmt::format("{} ({} failed)", text, entry.failed) : text;
}

std::string rank_text(const Entry& entry) { return number(entry.rank, 2); }

std::string Grid::Text::mark() const {
  return standing == Standing::worse ? " †" : standing == Standing::too_few ? " ?" : "";
}

std::string legend(std::string_view best) {
  return fmt::format(
      "Mean ± standard error over the repeats; {} marks the best. † is worse than the best at the "
      "{:.0f}% level, by Wilcoxon's signed-rank test over the repeats or, for ranks, over the data "
      "sets, Holm-adjusted for all pairs. A ? means no evidence either way: there were too few "
      "repeats or data sets for any gap to be significant. A method that sees the truth is not "
      "ranked.",
      best, 100 * significance_level);
}

Grid grid_of(const Comparison& table) {
  Grid grid{{{"data"}}, {}, {}};
  for (const auto& method : table.methods) grid.head.push_back({method});
  for (const auto& row : table.rows) {
    Grid::Line& line = grid.body.emplace_back(Grid::Line{{row.name}});
    for (const Entry& entry : row.entries) {
      line.push_back({estimate_text(entry), entry.standing});
    }
  }
  if (table.overall.empty()) return grid;
  grid.foot = {{{"mean"}}, {{"average rank"}}};
  for (const Entry& entry : table.overall) {
    grid.foot[0].push_back({estimate_text(entry)});
    grid.foot[1].push_back({rank_text(entry), entry.standing});
  }
  if (std::ranges::none_of(table.overall, &Entry::is_best)) grid.foot.pop_back();
  return grid;
}

std::string terminal_tables(std::span<const Comparison> tables) {
  const auto show = [](const Grid::Text& cell) {
    return printable(cell.text) + (cell.is_best() ? " *" : cell.mark());
  };
  std::string text;
  std::size_t needed = 0;
  const auto note_needs = [&](const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      if (entry.standing == Standing::too_few) needed = std::max(needed, entry.needed);
    }
  };
  for (const Comparison& table : tables) {
    std::vector<std::vector<std::string>> lines;
    for (const auto& line : lines_of(grid_of(table))) lines.push_back(shown(line, show));
    text += fmt::format("{}\n{}\n", printable(table.title()), aligned(lines));
    for (const auto& row : table.rows) note_needs(row.entries);
    note_needs(table.overall);
  }
  text += "Mean ± standard error.  * best   † significantly worse than the best\n";
  if (needed == 0) return text;
  return text +
         fmt::format(
             "? no evidence either way: a test needs {} repeats, or for ranks {} data sets\n",
             needed, needed);
}

std::string markdown_tables(std::span<const Comparison> tables, std::span<const std::string> notes,
                            std::span<const std::string> caveats) {
  const auto show = [](const Grid::Text& cell) {
    const std::string text = escape_markdown(cell.text);
    return cell.is_best() ? "**" + text + "**" : text + cell.mark();
  };
  std::string text = "# Results\n\n" + legend("bold") + "\n";
  for (const auto& caveat : caveats) text += "\n" + escape_markdown(caveat) + "\n";
  for (const Comparison& table : tables) {
    const Verdict verdict = verdict_of(table, escape_markdown);
    text += fmt::format("\n## {}\n\n{} is better. {} {}\n\n", escape_markdown(table.title()),
                        table.metric->higher_is_better ? "Higher" : "Lower", verdict.winner,
                        verdict.evidence);
    const auto lines = lines_of(grid_of(table));
    for (const auto& line : lines) {
      text += "| " + joined(shown(line, show), " | ") + " |\n";
      if (&line != lines.data()) continue;
      text +=
          "| --- | " + joined(std::vector<std::string>(line.size() - 1, "---:"), " | ") + " |\n";
    }
  }
  if (!notes.empty()) text += "\n## Failures\n\n";
  for (const auto& note : notes) text += "- " + escape_markdown(note) + "\n";
  return text;
}

std::string latex_tables(std::span<const Comparison> tables, std::span<const std::string> notes,
                         std::span<const std::string> caveats) {
  const auto show = [](const Grid::Text& cell) {
    const std::string text = escape_latex(cell.text);
    if (cell.is_best()) return "\\textbf{" + text + "}";
    return text + (cell.standing == Standing::worse ? "\\dag" : cell.mark());
  };
  const auto rows = [&](const std::vector<Grid::Line>& lines) {
    std::string text;
    for (const auto& line : lines) text += joined(shown(line, show), " & ") + " \\\\\n";
    return text;
  };
  std::string text =
      R"(% Needs \usepackage{booktabs}. With \usepackage{graphicx}, a wide table shrinks to fit.
\providecommand{\propensefit}[1]{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0}
)";
  text += escape_latex(legend("bold")) + "\n";
  for (const auto& caveat : caveats) text += "\n" + escape_latex(caveat) + "\n";
  for (const auto& note : notes) text += "\n" + escape_latex(note) + "\n";
  for (const Comparison& table : tables) {
    // LaTeX stops with an error when more tables than it has room for are waiting for a page.
    constexpr std::ptrdiff_t most_waiting = 16;
    const std::ptrdiff_t earlier = &table - tables.data();
    if (earlier > 0 && earlier % most_waiting == 0) text += "\n\\clearpage\n";
    const Grid grid = grid_of(table);
    text += fmt::format(
        "\n\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{}}}\n"
        "\\propensefit{{\\begin{{tabular}}{{l{}}}\n"
        "\\toprule\n{}\\midrule\n{}{}{}\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}\n",
        escape_latex(table.title()), std::string(table.methods.size(), 'r'), rows({grid.head}),
        rows(grid.body), grid.foot.empty() ? "" : "\\midrule\n", rows(grid.foot));
  }
  return text;
}

}  // namespace propense::experiments
