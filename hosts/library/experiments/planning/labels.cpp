#include <boost/algorithm/string/replace.hpp>

#include "experiments/digest.hpp"
#include "experiments/planning/section.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;

constexpr const char* unnamed_file = "fixed";
constexpr const char* own_labels = "observed";

// A plugin of that name comes first.
bool names_own_labels(const Section& section, const Config& entry) {
  const Config* use = entry.is_scalar() ? &entry : entry.find("use");
  return use != nullptr && runtime::lower_case(use->text) == own_labels &&
         section.engine().registry().find(own_labels) == nullptr;
}

std::shared_ptr<const runtime::Spec> generator_of(const Section& section, const Config& entry) {
  return runtime::resolve(section.engine().registry(), without(entry, "name"),
                          PROPENSE_KIND_LABELER, "labels");
}

// One entry for each scenario of the files.
void read_fixed_labels(const Section& section, const Config& file, const Title& title, Plan& plan) {
  const char* path = "experiment.labels.file";
  std::vector<LabelsEntry> scenarios;
  for (std::size_t place = 0; place < plan.data.size(); ++place) {
    const DataEntry& data = plan.data[place];
    if (data.has_own_labels()) continue;
    if (data.sampler) file.fail(path, "cannot list the rows of a data set that has a sampler");
    if (data.spec.design == tables::Design::case_control) {
      file.fail(path, "lists one sample; the design case-control needs a generator or a 'label'");
    }
    const auto name = boost::replace_all_copy(file.as_text(path), "{data}", data.title.family);
    const auto source = section.loaded({.dialect = {.format = tables::Format::csv}}, file, name);
    plan.inputs.push_back(source.file);
    const std::string content = digest(*source.content);
    const auto labelings = read_labelings(source, data.table->facts.truth, section.engine().pool());
    if (scenarios.empty()) {
      for (const auto& labeling : labelings) scenarios.push_back({.identity = labeling.scenario});
    }
    for (LabelsEntry& scenario : scenarios) {
      const auto found = std::ranges::find(labelings, scenario.identity, &FixedLabeling::scenario);
      if (found == labelings.end() || labelings.size() != scenarios.size()) {
        file.fail(path, source.source_name() + " has other scenarios than the first data set's");
      }
      scenario.fixed.resize(plan.data.size());
      scenario.fixed[place] = {*found, content};
    }
  }
  for (LabelsEntry& scenario : scenarios) {
    const std::string prefix = title.name == unnamed_file ? "" : title.name + " ";
    scenario.title = {scenario.identity.empty() ? title.name : prefix + scenario.identity,
                      title.name};
    plan.labels.push_back(std::move(scenario));
  }
}

}  // namespace

bool runs_own_labels(const Section& section) {
  const Config* labels = section.find("labels");
  const auto is_own = [&](const Config& entry) { return names_own_labels(section, entry); };
  return labels == nullptr ||
         (labels->is_list() ? std::ranges::any_of(labels->items, is_own) : is_own(*labels));
}

void read_labels(const Section& section, Plan& plan) {
  if (section.find("labels") == nullptr) {
    plan.labels.push_back({{own_labels, own_labels}, own_labels});
    return;
  }
  const auto resolve = [&](const Config& entry) {
    if (names_own_labels(section, entry)) {
      entry.expect_keys("experiment.labels", {"use", "name"});
      return named({}, entry, own_labels);
    }
    if (entry.find("file") == nullptr) {
      const auto generator = generator_of(section, entry);
      return named(generator->to_config(), entry, generator->component->name);
    }
    entry.expect_keys("experiment.labels", {"file", "name"});
    return named({}, entry, unnamed_file);
  };
  for (const auto& [entry, title] : section.variants("labels", "use", resolve)) {
    const bool is_own = names_own_labels(section, entry);
    if (std::ranges::count(plan.data, is_own, &DataEntry::has_own_labels) == 0) {
      entry.fail("experiment.labels", runtime::in_quotes(title.name) + " is for data sets " +
                                          (is_own ? "with" : "without") +
                                          " a 'label' column, and there is none");
    }
    if (is_own) {
      plan.labels.push_back({title, own_labels});
    } else if (const Config* file = entry.find("file")) {
      read_fixed_labels(section, *file, title, plan);
    } else {
      const auto generator = generator_of(section, entry);
      plan.labels.push_back({title, section.identity_of(generator), generator});
    }
  }
  const auto is_fixed = [](const LabelsEntry& entry) { return !entry.fixed.empty(); };
  if (!std::ranges::all_of(plan.labels, is_fixed)) return;
  for (const char* key : {"test_fraction", "repeats", "max_rows", "folds"}) {
    if (section.find(key) == nullptr) continue;
    plan.warnings.push_back({"fixed_split", {{"key", std::string(key)}}});
  }
}

}  // namespace propense::experiments
