#include "runtime/registry.hpp"

#include <fmt/core.h>

#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;

Registry::Registry(const std::vector<fs::path>& first) {
  std::error_code absent;
  for (const auto& place : first) {
    if (fs::is_directory(place, absent)) {
      search(place);
    } else if (fs::is_regular_file(place, absent)) {
      add_library(place);
    } else {
      throw InputError(printable(place.string()) + ": no such plugin folder");
    }
  }
  for (const auto& folder : folders_in("PROPENSE_PLUGIN_PATH")) search(folder);
  search(install_prefix() / "lib/propense/plugins");
  search(config_file("methods"));
}

fs::path Registry::config_file(const std::string& name) {
  return install_prefix() / "share/propense/configs" / name;
}

const Component* Registry::find(std::string_view name) const {
  const auto found = components_.find(name);
  return found == components_.end() ? nullptr : &found->second;
}

std::vector<std::string> Registry::names(std::string_view kind) const {
  std::vector<std::string> found;
  for (const auto& [name, component] : components_) {
    if (kind.empty() || component.kind == kind) found.push_back(name);
  }
  return found;
}

void Registry::search(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) problems_.push_back(printable(folder.string()) + ": " + error.message());
  std::ranges::sort(files);
  for (const auto& file : files) {
    if (!fs::is_regular_file(file, error)) continue;
    if (file.extension() == ".so") add_library(file);
    if (file.extension() == ".yaml") presets_.emplace(lower_case(file.stem().string()), file);
  }
}

void Registry::add_library(const fs::path& file) {
  try {
    for (const auto& component : load_library(file)) {
      const auto [kept, is_new] = components_.emplace(component.name, component);
      if (is_new || fs::equivalent(kept->second.library, file)) continue;
      problems_.push_back(fmt::format("{}: its '{}' is hidden by the one in {}",
                                      printable(file.string()), component.name,
                                      printable(kept->second.library.string())));
    }
  } catch (const InputError& error) {
    problems_.emplace_back(error.what());
  }
}

}  // namespace propense::runtime
