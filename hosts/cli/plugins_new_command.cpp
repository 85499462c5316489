#include <fmt/format.h>

#include <cctype>
#include <fstream>

#include "command.hpp"
#include "plugin_templates.hpp"
#include "propense/random.hpp"

namespace propense::cli {
namespace {

namespace fs = std::filesystem;

// Simulated: two features decide the class y, and half of the positives have the label s.
std::string example_table() {
  Random random(1);
  std::string csv = "x1,x2,s,y\n";
  for (int row = 0; row < 500; ++row) {
    const bool y = random.bernoulli(0.4);
    const double x1 = random.normal() + (y ? 4 : 0);
    const double x2 = random.normal() + (y ? 2 : 0);
    csv += fmt::format("{:.3f},{:.3f},{:d},{:d}\n", x1, x2, random.bernoulli(0.5) && y, y);
  }
  return csv;
}

std::string with_name(std::string text, const std::string& name) {
  constexpr std::string_view mark = "@NAME@";
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    text.replace(at, mark.size(), name);
  }
  return text;
}

bool is_taken(const Session& session, const std::string& name) {
  try {
    session.describe(name);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::string component_name(const Arguments& arguments, const fs::path& folder,
                           const Session& session) {
  std::string name = folder.filename().string();
  for (char& letter : name) {
    letter = letter == '-' || letter == ' '
                 ? '_'
                 : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  name = arguments.text("--name", name);
  if (name.empty() || name[0] < 'a' || name == "none" || name == "null" ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw InputError(
        fmt::format("'{}' cannot name a component; give --name a word of lower-case "
                    "letters, then also digits and '_'",
                    name));
  }
  if (!is_taken(session, name)) return name;
  throw InputError(
      fmt::format("a component called '{}' is installed already; give another --name", name));
}

int create(const Arguments& arguments, const Session& session) {
  const std::string shown = arguments.text("DIR");
  if (shown.empty()) throw InputError("expected the name of a folder");
  fs::path folder = fs::absolute(shown).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = component_name(arguments, folder, session);
  const std::string kind_name = arguments.text("--kind", "estimator");
  auto [files, next_steps] = plugin_template(kind_name, arguments.has("--python"));
  files["example.csv"] = example_table();
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(shown + ": exists already; expected a new or an empty folder");
  }
  fs::create_directories(folder, error);
  if (error) throw InputError(shown + ": " + error.message());

  for (const auto& [place, text] : files) {
    const fs::path file = folder / with_name(place, name);
    fs::create_directories(file.parent_path(), error);
    if (std::ofstream(file) << with_name(text, name) << std::flush) continue;
    for (const auto& written : fs::directory_iterator(folder)) fs::remove_all(written, error);
    throw std::runtime_error("cannot write " + file.string());
  }
  if (arguments.has("--quiet")) return 0;
  print(fmt::format("Wrote the {} {} to {}. In that folder:\n\n{}", kind_name, name, shown,
                    with_name(next_steps, name)));
  return 0;
}

}  // namespace

Command plugins_new_command() {
  const Options own{
      {"DIR", "", "A new or empty folder"},
      {"--name", "NAME", "The component's name (default: the folder's)"},
      {"--kind", "KIND", "estimator (the default), corrector or chooser"},
      {"--python", "", "A Python package, in place of a C++ project", "", Takes::nothing}};
  return {"plugins new", "Write the project of a working component, to start your own from",
          "propense plugins new my_method", concatenated({own, session_options}), create};
}

}  // namespace propense::cli
