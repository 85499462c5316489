// Commands are described as data. Most options only set a key of the pipeline, so the command line
// can do nothing that a YAML file cannot.
#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "propense/client.hpp"

namespace propense::cli {

struct Option {
  enum class Takes { nothing, one, list, many };  // a list is A,B; many is the option repeated

  std::string name;          // "--label", or "DATA" for a positional argument
  std::string value_name{};  // "COL"; for an option that takes nothing, the value that it sets
  std::string help{};
  std::string key{};  // of the pipeline; empty if the command reads the option itself
  Takes takes = Takes::one;
  bool required = false;  // positional arguments always are
};
using Options = std::vector<Option>;

struct Command;

// What the user typed.
struct Arguments {
  const Command* command = nullptr;
  std::map<std::string, std::vector<std::string>> values{};
  std::string help{};  // or the version: all that there is to print, if there is no command

  bool has(const std::string& option) const { return values.contains(option); }
  std::string text(const std::string& option, const std::string& fallback = {}) const;
  std::vector<std::string> texts(const std::string& option) const;
  int whole_number(const std::string& option, int fallback) const;
  std::string out_file() const { return text("--out", "-"); }
  std::string out_folder() const { return text("--out", "propense-out"); }

  // `base` with every option that has a key, and then every --set.
  Pipeline settings(Pipeline base = {}) const;
  // Of --threads and --plugin-dir. `supplier` may be null.
  Session session(int default_threads, propense_supplier supplier, void* closure) const;

  // Prints the warnings of a job's result, and then the result: as it is for --json, or in
  // words, if there are any.
  using Words = std::function<std::string(const nlohmann::json& result)>;
  void print_result(const std::string& result, const Words& words) const;
  // The same where the files are what matters, so that --quiet does without the words.
  void print_summary(const std::string& result, const Words& words) const;
  // Of an experiment. Returns the exit status: 1 if every cell failed.
  int print_experiment(const std::string& results) const;
};

struct Command {
  std::string name;  // "fit", or "plugins list"
  std::string summary;
  std::string example;
  Options options;
  // Returns the exit status.
  std::function<int(const Arguments&, const Session&)> run{};
};

// Each throws InputError for bad usage. The second is for a program that is one command.
Arguments parse_arguments(const std::vector<Command>& commands, int count,
                          const char* const* words);
Arguments parse_arguments(const Command& program, int count, const char* const* words);

}  // namespace propense::cli
