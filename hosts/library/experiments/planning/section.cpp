#include "experiments/planning/section.hpp"

#include <fmt/format.h>

#include <set>

#include "experiments/digest.hpp"
#include "fitting/pipeline_spec.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"

namespace propense::experiments {

using runtime::Config;

Section::Section(runtime::Engine& engine, const Config& config, std::filesystem::path file)
    : engine_(engine),
      config_(config),
      file_(std::move(file)),
      defaults_(runtime::read_yaml(runtime::Registry::config_file("defaults.yaml"))) {}

std::vector<Variant> Section::variants(const char* key, const char* bare_key,
                                       const Resolver& resolve) const {
  const std::string path = runtime::child_path("experiment", key);
  const Config* list = find(key);
  if (list == nullptr) config_.fail(path, "expected at least one entry");
  return variants(*list, path, bare_key, resolve);
}

std::vector<Variant> Section::variants(const Config& list, const std::string& path,
                                       const char* bare_key, const Resolver& resolve) {
  if (!list.is_scalar() && list.items.empty()) list.fail(path, "expected at least one entry");
  auto entries = list.is_list() ? list.items : std::vector{list};
  for (Config& entry : entries) entry = as_map(entry, bare_key);
  return expand_sweeps(entries, path, resolve);
}

std::string Section::identity_of(const std::shared_ptr<const runtime::Spec>& spec) const {
  if (!spec) return "none\n";
  const std::filesystem::path& library = spec->component->library;
  std::string build = spec->component->revision;
  if (build.empty()) {
    std::string& known = library_digests_[library];
    if (known.empty()) known = digest(runtime::read_file(library));
    build = known;
  }
  std::string identity = fmt::format("{} {}\n", runtime::to_flow_yaml(spec->to_config()), build);
  for (const auto& setting : spec->settings) {
    for (const auto& child : setting.children) identity += identity_of(child);
  }
  return identity;
}

tables::DataSpec Section::loaded(tables::DataSpec spec, const Config& file,
                                 const std::string& name) const {
  if (name == "-") file.fail("file", "an experiment cannot read standard input");
  spec.file = fitting::locate_data(name, file, file_);
  std::set<std::filesystem::path> parts;
  std::error_code no_folder;
  for (const auto& part : std::filesystem::recursive_directory_iterator(spec.file, no_folder)) {
    if (part.is_regular_file()) parts.insert(part);
  }
  std::string content = no_folder ? runtime::read_file(spec.file) : "";
  for (const auto& part : parts)
    content += part.lexically_relative(spec.file).string() + runtime::read_file(part);
  spec.content = std::make_shared<const std::string>(std::move(content));
  return spec;
}

Config without(Config map, std::string_view key) {
  map.erase(key);
  return map;
}

Config as_map(const Config& entry, const char* key) {
  if (!entry.is_scalar()) return entry;
  Config map{.origin = entry.origin};
  map.set(key, entry);
  return map;
}

Config named(Config resolved, const Config& entry, const std::string& fallback) {
  const Config* name = entry.find("name");
  resolved.set("name", name != nullptr ? *name : Config::scalar(fallback));
  return resolved;
}

void read_number(const Config* value, std::string_view parent, double& number,
                 const std::string& expected, bool (*is_valid)(double)) {
  if (value == nullptr) return;
  const std::string path = runtime::child_path(parent, value->key);
  number = value->as_number(path);
  if (!is_valid(number)) value->fail(path, "expected " + expected + ", not " + value->described());
}

}  // namespace propense::experiments
