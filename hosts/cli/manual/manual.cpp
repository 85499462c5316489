// Writes the man page and the completion script from the table of commands. The build runs it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <set>

#include "../command.hpp"

namespace propense::cli {
namespace {

bool is_positional(const Option& option) { return !option.name.starts_with("--"); }
bool takes_value(const Option& option) { return option.takes != Option::Takes::nothing; }

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
                                : std::string(1, letter);
  }
  return escaped;
}

std::string man_section(const Command& command) {
  std::string usage = "propense " + command.name;
  std::string options;
  for (const auto& option : command.options) {
    const bool has_value = !is_positional(option) && takes_value(option);
    if (is_positional(option) || option.required) {
      usage += " " + option.name + (has_value ? " " + option.value_name : "");
    }
    options +=
        fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roff(option.name),
                    has_value ? " \\fI" + roff(option.value_name) + "\\fR" : "", roff(option.help));
  }
  return fmt::format(".SS {} [OPTIONS]\n{}.\n{}.PP\nExample:\n.RS\n{}\n.RE\n", roff(usage),
                     roff(command.summary), options, roff(command.example));
}

std::string man_page() {
  std::string sections;
  for (const auto& command : commands()) sections += man_section(command);
  return fmt::format(R"(.TH PROPENSE 1 "" "Propense {}"
.nh
.ad l
.SH NAME
propense \- biased positive\-unlabeled learning
.SH SYNOPSIS
.B propense
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Finds the positives that were never labeled, and who gets labeled, in a table where only some
positives are known. Results go to standard output, progress and warnings to standard error.
.SH COMMANDS
{}.SH ENVIRONMENT
.TP
.B PROPENSE_PLUGIN_PATH
Folders, separated by colons, to search for plugins after \-\-plugin\-dir and before the built\-in ones.
.TP
.B PROPENSE_DATA
Folders to search for a data file that is not beside the YAML file that names it.
.SH EXIT STATUS
0 done; 2 bad usage, settings or data; 1 any other failure; 130 interrupted.
)",
                     version(), sections);
}

std::string completion_case(const Command& command) {
  std::vector<std::string> options{"--help"};
  std::vector<std::string> valued;
  for (const auto& option : command.options) {
    if (is_positional(option)) continue;
    options.push_back(option.name);
    if (takes_value(option)) valued.push_back(option.name);
  }
  return fmt::format("    '{} '*) options='{}' valued='{}' ;;\n", command.name,
                     fmt::join(options, " "), fmt::join(valued, " "));
}

std::string bash_completion() {
  std::string cases;
  std::map<std::string, std::set<std::string>> words_after;
  for (const auto& command : commands()) {
    cases += completion_case(command);
    const auto space = command.name.find(' ');
    const std::string first = command.name.substr(0, space);
    words_after[""].insert(first);
    if (space != std::string::npos) words_after[first].insert(command.name.substr(space + 1));
  }
  for (const auto& [before, words] : words_after) {
    cases += fmt::format("    '{} ') options='--help{}' words='{}' ;;\n", before,
                         before.empty() ? " --version" : "", fmt::join(words, " "));
  }
  return R"(_propense() {
  local current=$2 previous=$3 options='' valued='' words=''
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
)" + cases +
         R"(  esac
  if [[ $previous == --method ]]; then
    words=$(propense plugins list 2>/dev/null | sed '1,/^Presets/d; s/,//g')
  elif [[ " $valued " != *" $previous "* && $current == -* ]]; then
    words=$options
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _propense propense
)";
}

}  // namespace
}  // namespace propense::cli

// Usage: propense_manual MAN_PAGE COMPLETION_SCRIPT
int main(int count, char** words) {
  const bool written = count == 3 &&
                       (std::ofstream(words[1]) << propense::cli::man_page() << std::flush) &&
                       (std::ofstream(words[2]) << propense::cli::bash_completion() << std::flush);
  return written ? 0 : 1;
}
