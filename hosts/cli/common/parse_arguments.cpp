// The only file that knows CLI11.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <sstream>

#include "arguments.hpp"

namespace propense::cli {
namespace {

void add_option(CLI::App& parser, const Option& option) {
  if (option.takes == Option::Takes::nothing) {
    parser.add_flag(option.name, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = parser.add_option(option.name, CLI::callback_t{}, option.help);
  added->option_text(option.value_name.empty() ? " " : option.value_name);
  added->required(option.required || !option.name.starts_with("--"));
  if (option.takes != Option::Takes::one) added->take_all();
  if (option.takes == Option::Takes::list) added->delimiter(',');
}

void describe(CLI::App& parser, const Command& command) {
  parser.footer("Example:\n  " + command.example);
  for (const auto& option : command.options) add_option(parser, option);
}

CLI::App& add_command(CLI::App& program, const Command& command) {
  CLI::App* parent = &program;
  const auto space = command.name.find(' ');
  if (space != std::string::npos) {
    const std::string group = command.name.substr(0, space);
    const auto known =
        program.get_subcommands([&](CLI::App* app) { return app->get_name() == group; });
    parent = !known.empty() ? known[0] : program.add_subcommand(group, "Work with " + group);
    parent->require_subcommand(0, 1);
  }
  CLI::App& parser = *parent->add_subcommand(command.name.substr(space + 1), command.summary);
  describe(parser, command);
  return parser;
}

// The deepest command that was recognised, and the words that lead to it.
std::pair<CLI::App*, std::string> reached(CLI::App& program) {
  CLI::App* parser = &program;
  std::string words = program.get_name();
  while (!parser->get_subcommands().empty()) {
    parser = parser->get_subcommands()[0];
    words += " " + parser->get_name();
  }
  return {parser, words};
}

[[noreturn]] void refuse(CLI::App& program, const std::string& problem) {
  throw InputError(problem + "; see '" + reached(program).second + " --help'");
}

using CommandOf = std::map<const CLI::App*, const Command*>;

Arguments parse(CLI::App& program, const CommandOf& command_of, int count,
                const char* const* words) {
  try {
    program.parse(count, words);
  } catch (const CLI::Success& request) {
    std::ostringstream help;
    program.exit(request, help);
    return {.help = help.str()};
  } catch (const CLI::ParseError& error) {
    // A misspelt option is the cause of whatever else seems to be missing.
    const auto unknown = program.remaining(true);
    refuse(program, unknown.empty() ? error.what() : "unexpected argument '" + unknown[0] + "'");
  }
  const CLI::App* parser = reached(program).first;
  if (!command_of.contains(parser)) refuse(program, "expected a command");

  Arguments arguments{command_of.at(parser)};
  for (const auto& option : arguments.command->options) {
    const CLI::Option* parsed = parser->get_option(option.name);
    if (parsed->count() == 0) continue;
    if (option.takes == Option::Takes::one && parsed->count() > 1) {
      refuse(program, option.name + " is given more than once");
    }
    arguments.values[option.name] = parsed->results();
  }
  return arguments;
}

}  // namespace

Arguments parse_arguments(const std::vector<Command>& commands, int count,
                          const char* const* words) {
  CLI::App program(
      "Finds the positives that were never labeled, and who gets labeled, in a table where only "
      "some\npositives are known.",
      "propense");
  program.set_version_flag("--version", "propense " + std::string(version()));
  program.get_formatter()->column_width(30);
  program.require_subcommand(0, 1);
  CommandOf command_of;
  for (const auto& command : commands) command_of[&add_command(program, command)] = &command;
  program.footer(
      "Start with:\n  propense fit patients.csv --label diagnosed --id patient_id\n\n"
      "Exit status: 0 done, 2 bad usage or input, 1 any other failure, 130 interrupted.");
  return parse(program, command_of, count, words);
}

Arguments parse_arguments(const Command& program, int count, const char* const* words) {
  CLI::App parser(program.summary, program.name);
  describe(parser, program);
  return parse(parser, {{&parser, &program}}, count, words);
}

}  // namespace propense::cli
