// Making labels from true classes.
#pragma once

#include "fitting/pipeline_spec.hpp"
#include "tables/dataset.hpp"

namespace propense::fitting {

struct HiddenLabels {
  std::vector<double> labels;
  std::vector<double> propensity;
  // Reported by a generator whose formula is defined on the positives alone.
  std::optional<double> propensity_of_negatives{};
};

// Runs a label generator; with `groups`, a case is labeled as its first row is. Throws InputError
// if it labels no row.
HiddenLabels hide_labels(runtime::Engine& engine, std::shared_ptr<const runtime::Spec> generator,
                         const runtime::Matrix& x, const runtime::SharedColumnInfos& column_infos,
                         const std::vector<double>& truth, std::uint64_t seed, Notices& warnings,
                         const std::vector<double>& groups = {});

// Runs the spec's label generator, if it has one.
void add_labels(runtime::Engine& engine, const PipelineSpec& spec, tables::Dataset& data);

}  // namespace propense::fitting
