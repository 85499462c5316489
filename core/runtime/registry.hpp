#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runtime/component.hpp"

namespace propense::runtime {

// The components and presets that can be named. Of two with one name, the first found wins.
class Registry {
 public:
  // Searches `first` (folders, or single libraries), then PROPENSE_PLUGIN_PATH, then the folder
  // beside the host library. Never the working directory.
  explicit Registry(const std::vector<std::filesystem::path>& first = {});

  // A copy in which these come before all others.
  Registry with(const std::vector<Component>& first) const;

  const std::map<std::string, Component, std::less<>>& components() const { return components_; }
  const Component* find(std::string_view name) const;
  // An empty kind means all.
  std::vector<std::string> names(std::string_view kind = {}) const;

  // NAME.yaml beside a plugin, or in the installed configs/methods.
  const std::map<std::string, std::filesystem::path>& presets() const { return presets_; }
  // One of the installed files under configs/.
  static std::filesystem::path config_file(const std::string& name);

  // Libraries that were passed over, each with the reason.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  void add_library(const std::filesystem::path& file);

  std::map<std::string, Component, std::less<>> components_;
  std::map<std::string, std::filesystem::path> presets_;
  std::vector<std::string> problems_;
};

}  // namespace propense::runtime
