#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "api/access.hpp"
#include "api/memory_input.hpp"
#include "fitting/fit.hpp"
#include "propense/model.hpp"

namespace propense {

std::string simulate_table(const Session& session, const Pipeline& settings, const Table& table,
                           std::span<const double> classes, std::span<double> labels,
                           std::span<double> propensity) {
  using detail::Access;
  for (const auto count : {std::ssize(classes), std::ssize(labels), std::ssize(propensity)}) {
    if (count == table.rows()) continue;
    throw InputError(
        fmt::format("expected a value for each of {} rows, not {}", table.rows(), count));
  }
  const auto odd = std::ranges::find_if(classes, [](double y) { return y != 0 && y != 1; });
  if (odd != classes.end()) {
    throw InputError(fmt::format("the true classes: row {}: expected 1 or 0, not {}",
                                 odd - classes.begin() + 1, *odd));
  }
  runtime::Engine& engine = Access::engine(session);
  const runtime::Config& config = Access::state(settings).config;
  config.expect_keys("", {"version", "seed", "data", "labels"});
  const runtime::Config* chosen = config.find("labels");
  if (chosen == nullptr) config.fail("labels", "expected a label generator");
  const auto generator =
      runtime::resolve(engine.registry(), *chosen, PROPENSE_KIND_LABELER, "labels");
  const runtime::Config* section = config.find("data");
  auto spec =
      section != nullptr ? tables::DataSpec::from_config(*section, "data") : tables::DataSpec();
  if (!spec.class_features.empty() || !spec.propensity_features.empty())
    config.fail("data", "a label generator takes no column roles; 'ignore' keeps columns from it");

  spec.frames = tables::only(Access::state(table));
  auto data = tables::read_dataset(spec, engine.pool());
  Notices& warnings = data.warnings;
  const tables::Table& features = data.features;
  const auto x =
      tables::Encoder::fit(features, engine.pool()).encode(features, engine.pool(), warnings);
  const auto hidden = fitting::hide_labels(engine, generator, x, {classes.begin(), classes.end()},
                                           fitting::version_checked_seed(config), warnings);
  std::ranges::copy(hidden.labels, labels.begin());
  std::ranges::copy(hidden.propensity, propensity.begin());
  return detail::to_text({{"rows", table.rows()},
                          {"positives", std::ranges::count(classes, 1.0)},
                          {"labeled", std::ranges::count(labels, 1.0)},
                          {"warnings", warnings}});
}

}  // namespace propense
