#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace propense::runtime {

// A tree of settings. Scalars stay text until a reader that knows their type asks for them, so
// `010` is never 8 and `no` is a boolean only where one is expected.
struct Config {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text{};           // of a scalar
  std::vector<Config> items{};  // of a list, or of a map in the order written
  std::string key{};            // of an entry of a map, in lower case
  std::string origin{};         // for messages: "job.yaml:12" or "--set"

  static Config scalar(std::string text, std::string origin = {});
  static Config number(double value);
  static Config list(std::vector<Config> items = {});
  static Config map();

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  const Config* find(std::string_view name) const;
  // Adds or replaces an entry, and returns it.
  Config& set(std::string name, Config value);
  void erase(std::string_view name);

  // Sets "a.b.c", making maps on the way. A number picks a list's entry, and a bare name on the
  // way becomes {use: name}.
  void set_path(std::string_view path, Config value);

  // Throws InputError: "job.yaml:12: path: problem".
  [[noreturn]] void fail(std::string_view path, std::string_view problem) const;

  // Each names `path` and what was expected when the value is of another type.
  const std::string& as_text(std::string_view path) const;
  bool as_boolean(std::string_view path) const;
  std::int64_t as_integer(std::string_view path) const;
  double as_number(std::string_view path) const;
  // A list of scalars. A lone scalar is a list of one, and null an empty one.
  std::vector<std::string> as_texts(std::string_view path) const;
  // Requires a map whose keys are all among `known`, and suggests the nearest for one that is not.
  void expect_keys(std::string_view path, const std::vector<std::string>& known) const;

  // For messages: "'abc'", "a list", "nothing".
  std::string described() const;
};

std::optional<double> parse_number(std::string_view text);
// Also takes whole numbers written as 1e3 or 10.0.
std::optional<std::int64_t> parse_integer(std::string_view text);

// "parent.key", or "key" at the top.
std::string child_path(std::string_view parent, std::string_view key);

// `base` with `changes` laid over it, map by map. Where the two `use` different components,
// `changes` stands alone, because one component's parameters mean nothing to another.
Config overlaid(const Config& base, const Config& changes);

}  // namespace propense::runtime
