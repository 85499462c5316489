// plugins list and plugins describe.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <sstream>
#include <utility>

#include "command.hpp"

namespace propense::cli {
namespace {

std::string text_at(const json& entry, const char* key) { return entry.at(key); }

// `lead`, then the words of `text` in lines that start below the first of them.
std::string wrapped(const std::string& lead, const std::string& text) {
  constexpr std::size_t width = 96;
  std::string lines = lead;
  std::size_t column = lead.size();
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (column > lead.size()) {
      const bool fits = column + 1 + word.size() <= width;
      lines += fits ? " " : "\n" + std::string(lead.size(), ' ');
      column = fits ? column + 1 : lead.size();
    }
    lines += word;
    column += word.size();
  }
  return lines + "\n";
}

std::string listing(const json& catalogue) {
  constexpr std::array<std::pair<const char*, const char*>, 7> kinds{
      {{PROPENSE_KIND_POSTERIOR, "Label posteriors"},
       {PROPENSE_KIND_ESTIMATOR, "Propensity estimators"},
       {PROPENSE_KIND_LEARNER, "Learners"},
       {PROPENSE_KIND_LABELER, "Label generators"},
       {PROPENSE_KIND_SAMPLER, "Samplers"},
       {PROPENSE_KIND_CORRECTOR, "Correctors"},
       {PROPENSE_KIND_CHOOSER, "Choosers"}}};
  std::string text;
  for (const auto& [kind, title] : kinds) {
    std::string lines;
    for (const auto& component : catalogue.at("components")) {
      if (component.at("kind") != kind) continue;
      constexpr std::size_t room = 17;
      std::string name = text_at(component, "name");
      if (name.size() > room) lines += "  " + std::exchange(name, "") + "\n";
      lines += wrapped(fmt::format("  {:<{}} ", name, room), component.at("summary"));
    }
    if (!lines.empty()) text += fmt::format("{}\n{}\n", title, lines);
  }
  std::vector<std::string> methods;
  for (const auto& method : catalogue.at("methods")) {
    if (method.at("available")) methods.push_back(method.at("name"));
  }
  return text + "Presets, for --method\n" +
         wrapped("  ", fmt::format("{}", fmt::join(methods, ", ")));
}

std::string description(const json& component) {
  const auto capabilities = component.at("capabilities").get<std::vector<std::string>>();
  std::string text = wrapped(text_at(component, "name") + ": ", component.at("summary")) + "\n";
  text += wrapped("Kind          ", component.at("kind"));
  text += wrapped("Assumption    ", component.at("assumption"));
  text += wrapped("Citation      ", component.at("citation"));
  text += wrapped("Capabilities  ",
                  capabilities.empty() ? "none" : fmt::format("{}", fmt::join(capabilities, ", ")));
  text += "Library       " + text_at(component, "library") + "\n";
  if (!component.at("package").is_null())
    text += "Package       " + text_at(component, "package") + "\n";
  if (!component.at("parameters").empty()) text += "\nParameters\n";
  for (const auto& parameter : component.at("parameters")) {
    text += fmt::format("  {}: {}  ({})\n", text_at(parameter, "name"),
                        text_at(parameter, "default"), text_at(parameter, "expects"));
    text += wrapped("      ", parameter.at("help"));
  }
  return text;
}

}  // namespace

Command plugins_list_command() {
  return {"plugins list", "List the components and presets that are installed",
          "propense plugins list --plugin-dir my-plugin/build",
          concatenated({{json_option}, session_options}),
          [](const Arguments& arguments, const Session& session) {
            const std::string catalogue = session.catalogue();
            print_problems(session);
            print(arguments.has("--json") ? catalogue : listing(json::parse(catalogue)));
            return 0;
          }};
}

Command plugins_describe_command() {
  return {"plugins describe", "Show a component's assumption, citation and parameters",
          "propense plugins describe pg",
          concatenated({{{"NAME", "", "The component"}, json_option}, session_options}),
          [](const Arguments& arguments, const Session& session) {
            const std::string component = session.describe(arguments.text("NAME"));
            print(arguments.has("--json") ? component : description(json::parse(component)));
            return 0;
          }};
}

}  // namespace propense::cli
