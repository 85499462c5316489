#include "runtime/registry.hpp"
#include "runtime/blas.hpp"

#include <fmt/format.h>

#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"
#include "runtime/trial_load.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;
namespace {

// The regular files in a folder, by name.
void add_files(const fs::path& folder, std::vector<fs::path>& files,
               std::vector<std::string>& problems) {
  std::error_code error;
  const std::set<fs::path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) problems.push_back(printable(folder.string()) + ": " + error.message());
  std::ranges::copy_if(entries, std::back_inserter(files),
                       [&](const fs::path& entry) { return fs::is_regular_file(entry, error); });
}

}  // namespace

Registry::Registry(const std::vector<fs::path>& first) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& place : first) {
    if (fs::is_directory(place, absent)) {
      add_files(place, files, problems_);
    } else if (place.extension() == ".so" && fs::is_regular_file(place, absent)) {
      files.push_back(place);
    } else {
      throw InputError(printable(place.string()) + ": no such plugin folder or .so library");
    }
  }
  for (const auto& folder : folders_in("PROPENSE_PLUGIN_PATH")) add_files(folder, files, problems_);
  add_files(install_prefix() / "lib/propense/plugins", files, problems_);
  add_files(config_file("methods"), files, problems_);

  for (const auto& file : files) {
    if (file.extension() != ".yaml") continue;
    const auto [kept, is_new] = presets_.emplace(lower_case(file.stem().string()), file);
    if (is_new || fs::equivalent(kept->second, file, absent)) continue;
    problems_.push_back(fmt::format("{}: the preset is hidden by {}", printable(file.string()),
                                    printable(kept->second.string())));
  }
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".so"; });
  require_room_to_load_blas();
  const auto fatal = fatal_libraries(files);
  for (const auto& file : files) {
    if (fatal.contains(file)) {
      problems_.push_back(printable(file.string()) + ": it crashes, throws or hangs as it loads");
    } else {
      add_library(file);
    }
  }
}

Registry Registry::with(const std::vector<Component>& first) const {
  Registry extended = *this;
  for (const auto& component : first) extended.components_.erase(component.name);
  for (const auto& component : first) extended.components_.emplace(component.name, component);
  return extended;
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
