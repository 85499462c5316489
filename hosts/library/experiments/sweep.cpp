#include "experiments/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;
using Paths = std::set<std::string>;
using Settings = std::map<std::string, std::string>;  // scalars, by path

constexpr std::size_t most_variants = 10'000;

std::string item_path(const Config& parent, const std::string& path, std::size_t index) {
  return runtime::child_path(path,
                             parent.is_list() ? std::to_string(index) : parent.items[index].key);
}

// Calls visit(node, path) for each node, parents first.
template <class Node, class Visit>
void walk(Node& node, const Visit& visit, const std::string& path = {}) {
  visit(node, path);
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    walk(node.items[i], visit, item_path(node, path, i));
  }
}

bool is_sweep(const Config& node, const std::string& path, const Paths& plain_lists) {
  return node.is_list() && !node.items.empty() && !plain_lists.contains(path);
}

bool takes_list(Config entry, const std::string& wanted, const Paths& plain_lists,
                const Resolver& resolve) {
  walk(entry, [&](Config& node, const std::string& path) {
    while (is_sweep(node, path, plain_lists)) {
      Config first = node.items[0];
      first.key = node.key;
      node = std::move(first);
    }
  });
  bool found = false;
  const Config resolved = resolve(entry);
  walk(resolved, [&](const Config& node, const std::string& path) {
    found = found || (path == wanted && node.is_list());
  });
  return found;
}

void expand(const Config& entry, Paths plain_lists, const Resolver& resolve,
            std::vector<Variant>& variants) {
  const Config* list = nullptr;
  std::string place;
  walk(entry, [&](const Config& node, const std::string& path) {
    if (list != nullptr || !is_sweep(node, path, plain_lists)) return;
    list = &node;
    place = path;
  });
  if (list == nullptr) {
    if (variants.size() == most_variants) {
      entry.fail("", fmt::format("the sweeps make more than {} entries", most_variants));
    }
    const std::string name = resolve(entry).find("name")->as_text("name");
    if (runtime::trimmed(name).empty()) entry.fail("name", "is blank");
    variants.push_back({entry, {name, name}});
  } else if (!list->items[0].is_list() && takes_list(entry, place, plain_lists, resolve)) {
    plain_lists.insert(place);
    expand(entry, plain_lists, resolve, variants);
  } else {
    Config chosen = entry;
    for (const Config& item : list->items) {
      chosen.set_path(place, item);
      expand(chosen, plain_lists, resolve, variants);
    }
  }
}

Settings settings_of(const Config& entry) {
  Settings settings;
  walk(entry, [&](const Config& node, std::string path) {
    if (path.ends_with(".use")) path.erase(path.rfind('.'));
    if (node.is_scalar()) settings[path] = node.text;
  });
  return settings;
}

// A position in a list says nothing alone, so it keeps the list's name.
std::string last_step(const std::string& path) {
  return path.substr(path.rfind('.', path.find_last_not_of("0123456789.")) + 1);
}

void tell_apart(const std::vector<Variant*>& family) {
  std::vector<Settings> settings;
  std::map<std::pair<std::string, std::string>, std::size_t> uses;
  for (const Variant* variant : family) {
    for (const auto& setting : settings.emplace_back(settings_of(variant->config))) ++uses[setting];
  }
  Paths differing;
  for (const auto& [setting, count] : uses) {
    if (count < family.size() && setting.second != family[0]->title.family) {
      differing.insert(setting.first);
    }
  }
  for (std::size_t i = 0; i < family.size(); ++i) {
    Title& title = family[i]->title;
    for (const auto& [path, value] : settings[i]) {
      if (!differing.contains(path)) continue;
      const bool is_clear = std::ranges::count(differing, last_step(path), last_step) == 1;
      title.name += fmt::format(" {}={}", is_clear ? last_step(path) : path, value);
      if (differing.size() > 1) continue;
      title.axis = last_step(path);
      title.position = runtime::parse_number(value);
    }
  }
}

}  // namespace

std::vector<Variant> expand_sweeps(const std::vector<Config>& entries, const std::string& path,
                                   const Resolver& resolve) {
  std::vector<Variant> variants;
  for (const Config& entry : entries) {
    if (!entry.is_map()) entry.fail(path, "expected a name or a map, not " + entry.described());
    expand(entry, {}, resolve, variants);
  }
  std::map<std::string, std::vector<Variant*>> families;
  for (Variant& variant : variants) families[variant.title.family].push_back(&variant);
  for (const auto& family : families) tell_apart(family.second);
  return variants;
}

}  // namespace propense::experiments
