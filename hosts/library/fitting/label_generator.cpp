#include "fitting/label_generator.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "propense/errors.hpp"
#include "propense/random.hpp"
#include "tables/column_info.hpp"

namespace propense::fitting {

HiddenLabels hide_labels(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> generator,
                         const runtime::Matrix& x, const runtime::SharedColumnInfos& column_infos,
                         const std::vector<double>& truth, std::uint64_t seed, Notices& warnings,
                         const std::vector<double>& groups) {
  runtime::Instance instance(engine, std::move(generator), derive_seed(seed, "labels"));
  const auto view = x.view();
  propense_fit_input input = runtime::fit_input(view, truth);
  input.column_info = column_info_for(view, column_infos);
  auto products = instance.generate(input);
  add_component_warnings(warnings, instance.warnings());
  HiddenLabels hidden{std::move(products.at(PROPENSE_PRODUCT_LABELS).values),
                      std::move(products.at(PROPENSE_PRODUCT_PROPENSITY).values)};
  const auto of_negatives = instance.results().find(PROPENSE_RESULT_PROPENSITY_OF_NEGATIVES);
  if (of_negatives != instance.results().end()) {
    const auto* value = std::get_if<double>(&of_negatives->second);
    if (value == nullptr || std::isnan(*value) || *value < 0 || *value > 1) {
      throw InputError(fmt::format("{}: its result {} must be one number from 0 to 1",
                                   instance.spec().label(), of_negatives->first));
    }
    hidden.propensity_of_negatives = *value;
  }
  std::unordered_map<double, std::size_t> first_positive;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (truth[row] == 0 || std::isnan(groups[row])) continue;
    const std::size_t first = first_positive.try_emplace(groups[row], row).first->second;
    hidden.labels[row] = hidden.labels[first];
    hidden.propensity[row] = hidden.propensity[first];
  }
  if (std::ranges::count(hidden.labels, 1.0) > 0) return hidden;
  throw InputError(fmt::format("{}: labeled none of the {} positive rows", instance.spec().label(),
                               std::ranges::count(truth, 1.0)));
}

void add_labels(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset& data) {
  if (!spec.labels) return;
  Notices of_encoding;  // the fit gives them
  const auto encoder = tables::Encoder::fit(data.features, engine.pool(), {}, data.facts.frequency);
  const auto x = encoder.encode(data.features, engine.pool(), of_encoding);
  data.facts.label = hide_labels(engine, spec.labels, x, tables::column_infos(encoder),
                                 data.facts.truth, spec.seed, data.warnings, data.facts.group)
                         .labels;
}

}  // namespace propense::fitting
