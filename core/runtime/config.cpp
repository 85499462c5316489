#include "runtime/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "propense/errors.hpp"
#include "runtime/text.hpp"

namespace propense::runtime {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// YAML's 0x1f and 0o17.
std::optional<std::int64_t> parse_prefixed(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : 0;
  if (base == 0 || text.substr(2).starts_with('-')) return std::nullopt;
  std::int64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + 2, text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

// A bare name is short for {use: name}.
Config as_component_map(const Config& config) {
  if (config.is_map()) return config;
  Config map = Config::map();
  map.key = config.key;
  map.origin = config.origin;
  if (config.is_scalar()) map.set("use", config);
  return map;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (const auto integer = parse_prefixed(text)) return static_cast<double>(*integer);
  const auto number = parse_whole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto integer = parse_whole<std::int64_t>(text)) return integer;
  if (const auto integer = parse_prefixed(text)) return integer;
  const auto number = parse_number(text);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::string child_path(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

Config Config::scalar(std::string text, std::string origin) {
  return {.kind = Kind::scalar, .text = std::move(text), .origin = std::move(origin)};
}

Config Config::number(double value) { return scalar(fmt::format("{}", value)); }

Config Config::list(std::vector<Config> items) {
  return {.kind = Kind::list, .items = std::move(items)};
}

Config Config::map() { return {.kind = Kind::map}; }

const Config* Config::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(items, name, &Config::key);
  return found == items.end() ? nullptr : &*found;
}

Config& Config::set(std::string name, Config value) {
  kind = Kind::map;
  const auto found = std::ranges::find(items, name, &Config::key);
  value.key = std::move(name);
  if (found == items.end()) return items.emplace_back(std::move(value));
  return *found = std::move(value);
}

void Config::erase(std::string_view name) {
  std::erase_if(items, [&](const Config& item) { return item.key == name; });
}

void Config::set_path(std::string_view path, Config value) {
  constexpr int most_steps = 64;
  if (std::ranges::count(path, '.') > most_steps) value.fail("", "the key is nested too deeply");
  Config* node = this;
  for (std::size_t start = 0; start <= path.size();) {
    const auto end = std::min(path.find('.', start), path.size());
    const std::string step = lower_case(trimmed(path.substr(start, end - start)));
    if (step.empty()) value.fail(path, "expected a key such as propensity.posterior");
    if (node->is_list()) {
      const auto index = parse_whole<std::size_t>(step);
      if (!index || *index >= node->items.size()) {
        value.fail(path,
                   fmt::format("{} is a list: expected a position below {}, not {}",
                               path.substr(0, start - 1), node->items.size(), in_quotes(step)));
      }
      node = &node->items[*index];
    } else {
      if (!node->is_map()) *node = as_component_map(*node);
      const Config* present = node->find(step);
      node = &node->set(step, present != nullptr ? *present : Config{.origin = value.origin});
    }
    start = end + 1;
  }
  value.key = node->key;
  *node = std::move(value);
}

void Config::fail(std::string_view path, std::string_view problem) const {
  std::string message;
  if (!origin.empty()) message += origin + ": ";
  // A flag that has the key's name says it already.
  std::string flag = "--" + std::string(path);
  std::ranges::replace(flag, '_', '-');
  if (!path.empty() && origin != flag) message += printable(path) + ": ";
  throw InputError(message.append(problem));
}

std::string Config::described() const {
  if (is_scalar()) return in_quotes(text);
  return is_null() ? "nothing" : is_list() ? "a list" : "a map";
}

const std::string& Config::as_text(std::string_view path) const {
  if (!is_scalar()) fail(path, "expected a single value, not " + described());
  return text;
}

bool Config::as_boolean(std::string_view path) const {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(path, "expected true or false, not " + described());
}

std::int64_t Config::as_integer(std::string_view path) const {
  if (const auto integer = parse_integer(text)) return *integer;
  fail(path, "expected a whole number, not " + described());
}

double Config::as_number(std::string_view path) const {
  if (const auto number = parse_number(text)) return *number;
  fail(path, "expected a number such as 0.5, not " + described());
}

std::vector<std::string> Config::as_texts(std::string_view path) const {
  if (is_scalar()) return {text};
  if (is_map()) fail(path, "expected a list, not a map");
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(item.as_text(path));
  return texts;
}

void Config::expect_keys(std::string_view path, const std::vector<std::string>& known) const {
  if (!is_map()) fail(path, "expected lines of the form 'key: value', not " + described());
  for (const auto& item : items) {
    if (std::ranges::find(known, item.key) != known.end()) continue;
    item.fail(path, "unknown key " + in_quotes(item.key) + suggestion(item.key, known));
  }
}

Config overlaid(const Config& base, const Config& changes) {
  if (!changes.is_map()) return changes;
  if (base.is_list()) {
    // {1: {...}} is what setting "list.1.key" leaves when the list is in a preset or a default.
    const auto is_position = [&](const Config& change) {
      return parse_whole<std::size_t>(change.key).value_or(base.items.size()) < base.items.size();
    };
    if (!std::ranges::all_of(changes.items, is_position)) return changes;
    Config result = base;
    for (const auto& change : changes.items) {
      Config& item = result.items[*parse_whole<std::size_t>(change.key)];
      item = overlaid(item, change);
    }
    return result;
  }
  Config result = as_component_map(base);
  const Config* old_use = result.find("use");
  const Config* new_use = changes.find("use");
  if (old_use != nullptr && new_use != nullptr &&
      lower_case(old_use->text) != lower_case(new_use->text)) {
    return changes;
  }
  if (!changes.origin.empty()) result.origin = changes.origin;
  for (const auto& change : changes.items) {
    const Config* present = result.find(change.key);
    result.set(change.key, present != nullptr ? overlaid(*present, change) : change);
  }
  return result;
}

}  // namespace propense::runtime
