#include "fitting/review_spec.hpp"

#include "fitting/pipeline_spec.hpp"
#include "runtime/yaml.hpp"

namespace propense::fitting {

using runtime::Config;

ReviewSpec ReviewSpec::resolve(const runtime::Registry& registry, const Config& given,
                               std::string_view goal) {
  Config all = Config::map();
  const Config defaults = runtime::read_yaml(runtime::Registry::config_file("defaults.yaml"));
  for (const Config* section : {defaults.find("review"), &given}) {
    if (section == nullptr || section->is_null()) continue;
    section->expect_keys("review", {"corrector", "chooser", "label_corrector", "folds",
                                    PROPENSE_GOAL_ESTIMATE, PROPENSE_GOAL_FIND});
    all = overlaid(all, *section);
    if (const Config* own = section->find(goal)) {
      own->expect_keys(runtime::child_path("review", goal), {"corrector", "chooser"});
      all = overlaid(all, *own);
    }
  }
  const auto entry = [&](const std::string& key) -> const Config& {
    if (const Config* found = all.find(key)) return *found;
    defaults.fail("review", "expected the key '" + key + "'");
  };
  const auto component = [&](const std::string& key, const char* kind) {
    return runtime::resolve(registry, entry(key), kind, "review." + key);
  };
  const std::int64_t folds = whole_number(entry("folds"), "review.folds", 2, 1000);
  return {component("corrector", PROPENSE_KIND_CORRECTOR),
          component("label_corrector", PROPENSE_KIND_CORRECTOR),
          component("chooser", PROPENSE_KIND_CHOOSER), folds};
}

}  // namespace propense::fitting
