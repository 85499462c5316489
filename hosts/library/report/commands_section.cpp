// Each command runs as it is printed, in the folder of the page.
#include <fmt/format.h>

#include <cctype>

#include "report/html.hpp"
#include "report/markup.hpp"
#include "report/sections.hpp"
#include "runtime/yaml.hpp"

namespace propense::report {
namespace {

// What the page asks a table that came through a pipe to be saved as.
constexpr const char* saved_table = "table.csv";

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("/._-=,").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string command_html(const std::string& line) {
  // Word by word, or a line could break after the dashes of an option.
  std::string html;
  for (const char letter : escape_html(line))
    html += letter == ' ' ? "</span> <span>" : std::string(1, letter);
  return "<pre class=\"command\"><span>" + html + "</span></pre>\n";
}

// A model does not remember how its table was saved.
std::string table_words(const tables::DataSpec& table) {
  std::string words = shell_word(is_on_disk(table.file) ? table.file.string() : saved_table);
  for (const auto& item : tables::DataSpec{.dialect = table.dialect}.to_config().items)
    words += " --set " + shell_word(fmt::format("data.{}={}", item.key, item.text));
  return words;
}

}  // namespace

std::string review_command(const Telling& telling, std::string_view options) {
  if (telling.fit.data.sampling) {
    // A review needs the whole table in memory. With no options, the answers are to be taken in.
    const std::string rows(options.substr(0, options.find(" --goal")));
    return command_html(options.empty()
                            ? "propense run pipeline.yaml --verified-sheets sheet.csv --out checked"
                            : "propense audit . " + table_words(telling.spec.data) + rows +
                                  " --out sheet.csv");
  }
  const std::string line = fmt::format("propense review .{}", options);
  if (is_on_disk(telling.spec.data.file)) return command_html(line);
  return command_html(line + " --data " + saved_table) +
         markup::note(fmt::format("The table came through a pipe. First save it there as {}.",
                                  name_html(saved_table)));
}

std::string commands_section(const Telling& telling) {
  using markup::paragraph;
  const tables::DataSpec& table = telling.spec.data;
  const std::string source =
      is_on_disk(table.file) ? "" : fmt::format(" --set data.file={}", saved_table);
  const std::string settings = escape_html(runtime::to_yaml(telling.spec.to_config()));
  return markup::section(
      "rerun", "Commands",
      paragraph(
          fmt::format("Run these in the folder of this page. Once {} has yes or no in its column "
                      "<code>verified</code>, this takes in the answers and writes the page anew:",
                      telling.fit.data.sampling ? "<code>sheet.csv</code>"
                                                : "a sheet in <code>review/</code>")) +
          review_command(telling, "") +
          paragraph("This scores a table, with reasons. Put a new table in place of the one that "
                    "was fitted:") +
          command_html("propense predict . " + table_words(table) +
                       " --reasons 3 --out predicted.csv") +
          paragraph("This repeats the fit:") +
          command_html("propense run pipeline.yaml --out again" + source) +
          markup::details("The settings in pipeline.yaml", "<pre>" + settings + "</pre>\n"));
}

}  // namespace propense::report
