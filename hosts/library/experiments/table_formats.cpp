#include "experiments/table_formats.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::printable;

// Raises `needed` to the repeats or data sets that a test takes, where a cell has too few.
std::vector<std::string> aligned(const View& table, std::size_t& needed) {
  std::vector<std::vector<std::string>> lines{{"data"}};
  for (const std::string method : table["methods"]) lines[0].push_back(printable(method));
  for (const char* part : {"body", "foot"}) {
    for (const View& row : table[part]) {
      auto& line = lines.emplace_back(1, printable(row["name"].get<std::string>()));
      for (const View& cell : row["cells"]) {
        const char* mark = cell["is_best"]     ? " *"
                           : cell["is_worse"]  ? " †"
                           : cell["is_untold"] ? " ?"
                                               : "";
        line.push_back(cell["text"].get<std::string>() + mark);
        if (cell["is_untold"]) needed = std::max<std::size_t>(needed, cell["needed"]);
      }
    }
  }
  // The columns that a text takes, from how much fmt pads it to a width that it cannot reach.
  const auto width_of = [](const std::string& text) {
    return 2 * text.size() - (fmt::formatted_size("{:{}}", text, 2 * text.size()) - text.size());
  };
  std::vector<std::size_t> widths(lines[0].size());
  for (const auto& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j)
      widths[j] = std::max(widths[j], width_of(line[j]));
  }
  std::vector<std::string> texts;
  for (const auto& line : lines) {
    std::string& text = texts.emplace_back();
    for (std::size_t j = 0; j < line.size(); ++j)
      text += fmt::format("  {:{}}", line[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return texts;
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
  static const std::map<char, std::string> commands{{'\\', "backslash"},  {'~', "asciitilde"},
                                                    {'^', "asciicircum"}, {'<', "less"},
                                                    {'>', "greater"},     {'|', "bar"}};
  std::string escaped;
  for (const char letter : printable(plain)) {
    const auto is_among = [&](std::string_view some) {
      return some.find(letter) != std::string_view::npos;
    };
    escaped += commands.contains(letter) ? "\\text" + commands.at(letter) + "{}"
               : is_among("[]*")         ? std::string{'{', letter, '}'}
               : is_among("{}_&%$#")     ? std::string{'\\', letter}
                                         : std::string{letter};
  }
  boost::replace_all(escaped, "±", "$\\pm$");
  boost::replace_all(escaped, "†", "\\dag{}");
  return escaped;
}

}  // namespace

std::string terminal_tables(const Results& results) {
  constexpr std::ptrdiff_t longest_shown = 3;
  View view{{"caveats", results.view["caveats"]}, {"tables", nullptr}};
  std::size_t needed = 0;
  for (std::size_t k = 0; k < results.tables.size(); ++k) {
    const View& table = results.view["tables"][k];
    const auto relatives = std::ranges::count(results.plan.labels, results.tables[k].labels.family,
                                              [](const auto& entry) { return entry.title.family; });
    if (!table["is_headline"] || (table["averaged"].is_null() && relatives > longest_shown))
      continue;
    view["tables"].emplace_back(table)["lines"] = aligned(table, needed);
  }
  view["needed"] = needed;
  return report::render("{{>results-terminal}}", view, report::escape_terminal) + "\n";
}

std::string markdown_tables(const Results& results) {
  return report::render("{{>results-markdown}}", results.view, escape_markdown) + "\n";
}

std::string latex_tables(const Results& results) {
  // LaTeX stops with an error when more tables than it has room for are waiting for a page.
  constexpr std::size_t most_waiting = 16;
  View view = results.view;
  for (std::size_t k = 0; k < view["tables"].size(); ++k)
    view["tables"][k]["clears_page"] = k > 0 && k % most_waiting == 0;
  return report::render("{{>results-latex}}", view, escape_latex) + "\n";
}

}  // namespace propense::experiments
