#include "runtime/registry.hpp"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "propense/errors.hpp"
#include "runtime/blas.hpp"
#include "runtime/files.hpp"
#include "runtime/library.hpp"
#include "runtime/text.hpp"
#include "runtime/trial_load.hpp"

namespace propense::runtime {
namespace fs = std::filesystem;
namespace {

// The regular files in a folder, by name.
void list_files(const fs::path& folder, std::vector<fs::path>& files,
                std::vector<std::string>& problems) {
  std::error_code error;
  const std::set<fs::path> entries(fs::directory_iterator(folder, error), fs::directory_iterator{});
  if (error) problems.push_back(printable(folder.string()) + ": " + error.message());
  std::ranges::copy_if(entries, std::back_inserter(files),
                       [&](const fs::path& entry) { return fs::is_regular_file(entry, error); });
}

bool never(const Registry& /*any*/) { return false; }

}  // namespace

std::vector<Component> Offer::components() const {
  auto all = plugin != nullptr ? adopt_plugin(*plugin, path) : load_library(path);
  for (Component& component : all) {
    component.package = printable(package);
    component.revision = revision;
  }
  return all;
}

// Its maps only grow, so what was found in them stays where it is.
struct Registry::Supply {
  Supply(Supplier source, Registry found) : supplier(std::move(source)), all(std::move(found)) {}

  void ask(const char* wanted) {
    // A package may use the session while it is being loaded.
    if (is_complete || std::exchange(is_asking, true)) return;
    for (const Offer& offer : supplier(wanted)) take(offer);
    is_complete = wanted == nullptr;
    is_asking = false;
  }

  void take(const Offer& offer) {
    if (!taken.emplace(offer.plugin, offer.path, offer.problem).second) return;
    if (!offer.problem.empty()) {
      all.problems_.push_back(printable(offer.problem));
    } else if (offer.plugin != nullptr) {
      all.add_components(offer);
    } else {
      std::vector<fs::path> files;
      list_files(offer.path, files, all.problems_);
      all.add_files(std::move(files), offer.package);
    }
  }

  Supplier supplier;
  Registry all;  // what there was before, and then the offers
  std::recursive_mutex mutex{};
  std::set<std::tuple<const propense_plugin*, fs::path, std::string>> taken{};
  bool is_asking = false, is_complete = false;
};

Registry::Registry(const std::vector<fs::path>& first) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& place : first) {
    if (fs::is_directory(place, absent)) {
      list_files(place, files, problems_);
    } else if (place.extension() == ".so" && fs::is_regular_file(place, absent)) {
      files.push_back(place);
    } else {
      throw InputError(printable(place.string()) + ": no such plugin folder or .so library");
    }
  }
  for (const auto& folder : folders_in("PROPENSE_PLUGIN_PATH"))
    list_files(folder, files, problems_);
  list_files(install_prefix() / "lib/propense/plugins", files, problems_);
  list_files(config_file("methods"), files, problems_);
  add_files(std::move(files), "");
}

void Registry::add_files(std::vector<fs::path> files, const std::string& package) {
  std::error_code absent;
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
      add_components({.path = file, .package = package});
    }
  }
}

void Registry::add_components(const Offer& offer) {
  std::error_code absent;
  try {
    for (const auto& component : offer.components()) {
      const auto [kept, is_new] = components_.emplace(component.name, component);
      if (is_new || fs::equivalent(kept->second.library, offer.path, absent)) continue;
      problems_.push_back(fmt::format("{}: its '{}' is hidden by the one in {}",
                                      printable(offer.path.string()), component.name,
                                      printable(kept->second.library.string())));
    }
  } catch (const InputError& error) {
    problems_.emplace_back(error.what());
  }
}

Registry Registry::with(const std::vector<Component>& first) const {
  Registry extended = *this;
  for (const auto& component : first)
    extended.components_.insert_or_assign(component.name, component);
  return extended;
}

Registry Registry::with(Supplier supplier) const {
  if (supply_) throw InputError("the session has a supplier already");
  Registry extended = *this;
  extended.supply_ = std::make_shared<Supply>(std::move(supplier), *this);
  extended.supply_->all.problems_.clear();
  return extended;
}

fs::path Registry::config_file(const std::string& name) {
  return install_prefix() / "share/propense/configs" / name;
}

// Calls read(registry) on the first that `has` the wanted name, and else on one that has
// everything. The supplier is asked for no more than that takes.
template <class Has, class Read>
auto Registry::supplied(const char* wanted, const Has& has, const Read& read) const {
  if (!supply_ || has(*this)) return read(*this);
  const std::lock_guard lock(supply_->mutex);
  if (!has(supply_->all)) supply_->ask(wanted);
  if (!has(supply_->all)) supply_->ask(nullptr);
  return read(supply_->all);
}

Registry::Components Registry::components() const {
  Components all = components_;
  all.merge(supplied(nullptr, never, [](const Registry& own) { return own.components_; }));
  return all;
}

const Component* Registry::find(std::string_view name) const {
  const auto in = [&](const Registry& own) {
    const auto found = own.components_.find(name);
    return found == own.components_.end() ? nullptr : &found->second;
  };
  return supplied(std::string(name).c_str(), in, in);
}

std::vector<std::string> Registry::names(std::string_view kind) const {
  std::vector<std::string> found;
  for (const auto& [name, component] : components()) {
    if (kind.empty() || component.kind == kind) found.push_back(name);
  }
  return found;
}

Registry::Presets Registry::presets() const {
  return supplied(nullptr, never, [](const Registry& own) { return own.presets_; });
}

const fs::path* Registry::find_preset(std::string_view name) const {
  const auto in = [&](const Registry& own) {
    const auto found = own.presets_.find(name);
    return found == own.presets_.end() ? nullptr : &found->second;
  };
  // A component of that name will do for a method.
  const auto has = [&](const Registry& own) { return in(own) || own.components_.contains(name); };
  return supplied(std::string(name).c_str(), has, in);
}

std::vector<std::string> Registry::problems() const {
  std::vector<std::string> all = problems_;
  if (!supply_) return all;
  const std::lock_guard lock(supply_->mutex);
  std::ranges::copy(supply_->all.problems_, std::back_inserter(all));
  return all;
}

std::string Registry::failed_offers() const {
  const auto all = problems();
  std::string text;
  for (std::size_t k = problems_.size(); k < all.size(); ++k) text += "; skipped " + all[k];
  return text;
}

}  // namespace propense::runtime
