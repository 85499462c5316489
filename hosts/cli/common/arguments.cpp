#include "arguments.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "terminal.hpp"

namespace propense::cli {

std::string Arguments::text(const std::string& option, const std::string& fallback) const {
  return has(option) ? values.at(option).at(0) : fallback;
}

std::vector<std::string> Arguments::texts(const std::string& option) const {
  return has(option) ? values.at(option) : std::vector<std::string>();
}

int Arguments::whole_number(const std::string& option, int fallback) const {
  const std::string given = text(option, std::to_string(fallback));
  int number = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), number);
  if (error == std::errc() && end == given.data() + given.size()) return number;
  throw InputError(option + ": expected a whole number, not '" + given + "'");
}

Pipeline Arguments::settings(Pipeline base) const {
  for (const auto& option : command->options) {
    if (option.key.empty() || !has(option.name)) continue;
    if (option.takes == Option::Takes::list) {
      base.set_list(option.key, texts(option.name), option.name);
    } else {
      const bool is_switch = option.takes == Option::Takes::nothing;
      base.set_text(option.key, is_switch ? option.value_name : text(option.name), option.name);
    }
  }
  for (const auto& assignment : texts("--set")) {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos) {
      throw InputError("--set " + assignment + ": expected KEY=VALUE, such as learner.floor=0.1");
    }
    base.set(assignment.substr(0, equals), assignment.substr(equals + 1), "--set");
  }
  return base;
}

Session Arguments::session(int default_threads, propense_supplier supplier, void* closure) const {
  // OpenBLAS would start threads, as it loads, that are never given work.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  const auto named = texts("--plugin-dir");
  const std::vector<std::filesystem::path> folders(named.begin(), named.end());
  return Session(whole_number("--threads", default_threads), folders)
      .with_supplier(supplier, closure);
}

void Arguments::print_result(const std::string& result, const Words& words) const {
  const auto parsed = nlohmann::json::parse(result);
  for (const auto& warning : parsed.at("warnings")) print_warning(warning.get<std::string>());
  print(has("--json") ? result : words ? words(parsed) : "");
}

void Arguments::print_summary(const std::string& result, const Words& words) const {
  print_result(result, has("--quiet") ? nullptr : words);
}

int Arguments::print_experiment(const std::string& results) const {
  const auto summary = nlohmann::json::parse(results);
  const double cells = summary.at("cells");
  const auto failed = static_cast<double>(summary.at("failures").size());
  print_summary(results, [&](const nlohmann::json& all) {
    return fmt::format("{}\nCells: {}, of which {} reused and {} failed. All results are in {}\n",
                       all.at("overview").get<std::string>(), with_thousands(cells),
                       with_thousands(all.at("reused")), with_thousands(failed), out_folder());
  });
  if (failed < cells) return 0;
  print_error("every cell failed");
  return 1;
}

}  // namespace propense::cli
