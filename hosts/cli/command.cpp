#include "command.hpp"

namespace propense::cli {

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      fit_command(),           review_command(),       serve_command(),
      export_command(),        predict_command(),      estimate_command(),
      run_command(),           evaluate_command(),     simulate_command(),
      inspect_command(),       plugins_list_command(), plugins_describe_command(),
      plugins_check_command(), plugins_new_command(),
  };
  return all;
}

std::string flag_of(std::string_view key, std::string_view value) {
  // Users paste it into a shell, and it may come from a table's cells.
  const bool is_bare = value.find_first_of(" \t\n'\"$`\\!*?[]{}()<>|&;#~") == value.npos;
  std::string given;
  for (const char letter : value) given += letter == '\'' ? "'\\''" : std::string(1, letter);
  if (!is_bare) given = "'" + given + "'";
  if (key == "propensity_model") return "--propensity-model";  // a model, and no key
  for (const Command& command : commands()) {
    for (const Option& option : command.options) {
      if (option.key != key || !option.name.starts_with("--")) continue;
      if (value.empty() || option.takes == Takes::nothing) return option.name;
      // A list may start with a negative number, which must not look like a flag.
      return option.name + (option.takes == Takes::list ? "=" : " ") + given;
    }
  }
  return "--set " + std::string(key) + (value.empty() ? "" : "=" + given);
}

}  // namespace propense::cli
