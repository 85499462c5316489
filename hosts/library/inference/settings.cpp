#include "inference/settings.hpp"

#include <fmt/format.h>

#include "fitting/pipeline_spec.hpp"
#include "runtime/yaml.hpp"

namespace propense::inference {
namespace {

using runtime::Config;

const Config& required(const Config& section, std::string_view path, std::string_view key) {
  if (const Config* entry = section.find(key)) return *entry;
  section.fail(path, fmt::format("expected the key '{}'", key));
}

Settings::Assumption assumption(const Config& entry) {
  const std::string path = "analysis.assumptions";
  entry.expect_keys(path, {"name", "meaning", "needs_roles", "method", "propensity", "learner"});
  const Config* meaning = entry.find("meaning");
  const Config* needs_roles = entry.find("needs_roles");
  return {required(entry, path, "name").as_text(path + ".name"),
          meaning != nullptr ? meaning->as_text(path + ".meaning") : "",
          needs_roles != nullptr && needs_roles->as_boolean(path + ".needs_roles"), entry};
}

}  // namespace

Settings Settings::load(const Config& changes) {
  const std::vector<std::string> keys{"rows",        "resamples",   "resample_rows",
                                      "assumptions", "label_model", "bias_test"};
  Config config = runtime::read_yaml(runtime::Registry::config_file("analysis.yaml"));
  if (!changes.is_null()) {
    changes.expect_keys("analysis", keys);
    config = runtime::overlaid(config, changes);
  }
  const auto count = [&](const std::string& key, std::int64_t least, std::int64_t most) {
    return fitting::whole_number(required(config, "analysis", key), "analysis." + key, least, most);
  };
  Settings settings{.rows = count("rows", 100, 1'000'000'000),
                    .resamples = count("resamples", 4, 10'000),
                    .resample_rows = count("resample_rows", 100, 1'000'000'000)};

  const Config& assumptions = required(config, "analysis", "assumptions");
  if (!assumptions.is_list()) {
    assumptions.fail("analysis.assumptions", "expected a list, not " + assumptions.described());
  }
  for (const Config& entry : assumptions.items) settings.assumptions.push_back(assumption(entry));

  settings.label_model = required(config, "analysis", "label_model");
  settings.label_model.expect_keys("analysis.label_model", fitting::MethodSpec::keys());

  const std::string path = "analysis.bias_test";
  const Config& test = required(config, "analysis", "bias_test");
  test.expect_keys(path, {"constant", "constant_with_roles", "free_with_roles"});
  for (const Config& method : test.items) {
    method.expect_keys(runtime::child_path(path, method.key), fitting::MethodSpec::keys());
  }
  settings.constant = required(test, path, "constant");
  settings.constant_with_roles = required(test, path, "constant_with_roles");
  settings.free_with_roles = required(test, path, "free_with_roles");
  return settings;
}

}  // namespace propense::inference
