#include "experiments/plan.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "experiments/digest.hpp"
#include "fitting/pipeline_spec.hpp"
#include "propense/errors.hpp"
#include "runtime/files.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "tables/encoder.hpp"

namespace propense::experiments {
namespace {

namespace fs = std::filesystem;
using runtime::Config;
using runtime::Spec;

constexpr const char* unnamed_file = "fixed";

Config without(Config map, std::string_view key) {
  map.erase(key);
  return map;
}

// A bare name is short for {key: name}.
Config as_map(const Config& entry, const char* key) {
  if (!entry.is_scalar()) return entry;
  Config map{.origin = entry.origin};
  map.set(key, entry);
  return map;
}

// `resolved`, under the entry's own name if it has one.
Config named(Config resolved, const Config& entry, const std::string& fallback) {
  const Config* name = entry.find("name");
  resolved.set("name", name != nullptr ? *name : Config::scalar(fallback));
  return resolved;
}

std::int64_t count_from(const Config& value, std::int64_t least, std::int64_t most) {
  const std::string path = "experiment." + value.key;
  const std::int64_t count = value.as_integer(path);
  if (count >= least && count <= most) return count;
  value.fail(path, fmt::format("expected a whole number from {} to {}, not {}", least, most,
                               value.described()));
}

class Planner {
 public:
  Planner(runtime::Engine& engine, const Config& section, const fs::path& file, Plan& plan)
      : engine_(engine), section_(section), file_(file), plan_(plan) {}

  void read() {
    section_.expect_keys("experiment", {"data", "labels", "methods", "reference", "test_fraction",
                                        "repeats", "max_rows"});
    read_design();
    read_methods();
    read_data();
    read_labels();
    check_names(plan_.data, "data");
    check_names(plan_.labels, "labels");
    check_names(plan_.methods, "methods");
  }

 private:
  void read_design() {
    if (const Config* repeats = section_.find("repeats")) {
      plan_.repeats = count_from(*repeats, 1, 100'000);
    }
    if (const Config* rows = section_.find("max_rows")) {
      plan_.max_rows = count_from(*rows, 2, 1'000'000'000);
    }
    if (const Config* fraction = section_.find("test_fraction")) {
      const char* path = "experiment.test_fraction";
      plan_.test_fraction = fraction->as_number(path);
      if (plan_.test_fraction > 0 && plan_.test_fraction < 1) return;
      fraction->fail(path, "expected a share above 0 and below 1, not " + fraction->described());
    }
  }

  std::vector<Variant> variants(const char* key, const char* bare_key,
                                const Resolver& resolve) const {
    const std::string path = runtime::child_path("experiment", key);
    const Config* list = section_.find(key);
    if (list == nullptr || (!list->is_scalar() && list->items.empty())) {
      (list != nullptr ? *list : section_).fail(path, "expected at least one entry");
    }
    auto entries = list->is_list() ? list->items : std::vector{*list};
    for (Config& entry : entries) entry = as_map(entry, bare_key);
    return expand_sweeps(entries, path, resolve);
  }

  template <class Entry>
  void check_names(const std::vector<Entry>& entries, const char* key) const {
    std::set<std::string> names;
    for (const Entry& entry : entries) {
      if (names.insert(entry.title.name).second) continue;
      section_.find(key)->fail(runtime::child_path("experiment", key),
                               runtime::in_quotes(entry.title.name) +
                                   " is listed twice; remove one, or give it another 'name'");
    }
  }

  std::string identity_of(const std::shared_ptr<const Spec>& spec) {
    if (!spec) return "none\n";
    const fs::path& library = spec->component->library;
    std::string& build = library_digests_[library];
    if (build.empty()) build = digest(runtime::read_file(library));
    std::string identity = fmt::format("{} {}\n", runtime::to_flow_yaml(spec->to_config()), build);
    for (const auto& setting : spec->settings) {
      for (const auto& child : setting.children) identity += identity_of(child);
    }
    return identity;
  }

  // The digest is of the very bytes that are then parsed.
  tables::DataSpec loaded(tables::DataSpec spec, const Config& file, const std::string& name) {
    if (name == "-") file.fail("file", "an experiment cannot read standard input");
    spec.file = fitting::locate_data(name, file, file_);
    spec.content = std::make_shared<const std::string>(runtime::read_file(spec.file));
    plan_.inputs.push_back(spec.file);
    return spec;
  }

  MethodEntry method_of(Config entry) {
    entry.expect_keys("experiment.methods", {"method", "name", "propensity", "learner", "label"});
    const Config* method = entry.find("method");
    const Config* presets = defaults_.find("experiment_methods");
    if (method != nullptr && presets != nullptr) {
      if (const Config* preset = presets->find(runtime::lower_case(method->text))) {
        entry = runtime::overlaid(named(*preset, {}, preset->key), without(entry, "method"));
      }
    }
    const Config* label = entry.find("label");
    if (label != nullptr && runtime::lower_case(label->text) != "truth") {
      label->fail("experiment.methods.label", "expected truth, not " + label->described());
    }
    auto spec = fitting::resolve_method(engine_.registry(), entry);
    std::string identity = identity_of(spec.propensity) + identity_of(spec.learner);
    if (label != nullptr) identity += "sees the truth\n";
    return {{}, std::move(identity), std::move(spec), label != nullptr};
  }

  void read_methods() {
    const auto resolve = [&](const Config& entry) { return method_of(entry).spec.to_config(); };
    for (const auto& [entry, title] : variants("methods", "method", resolve)) {
      plan_.methods.emplace_back(method_of(entry)).title = title;
    }
    const Config* reference = section_.find("reference");
    if (reference == nullptr) reference = defaults_.find("reference");
    if (reference == nullptr || runtime::lower_case(reference->text) == "none") return;
    plan_.reference = method_of(as_map(*reference, "method"));
  }

  DataEntry data_of(const Config& entry) const {
    const char* path = "experiment.data";
    DataEntry data{.spec = tables::DataSpec::from_config(entry, path, {"name", "sampler"})};
    if (const Config* sampler = entry.find("sampler")) {
      data.sampler =
          runtime::resolve(engine_.registry(), *sampler, PROPENSE_KIND_SAMPLER, "sampler");
    }
    const tables::DataSpec& spec = data.spec;
    if (spec.file.empty()) {
      if (!data.sampler) entry.fail(path, "expected a 'file', a 'sampler', or both");
      entry.expect_keys(path, {"name", "sampler"});
    } else if (spec.truth.empty()) {
      entry.fail(path, "expected 'truth', the column of true classes in " + spec.source_name());
    } else if (!spec.verified.empty() || !spec.verified_probability.empty()) {
      entry.fail(path, "an experiment takes no verified rows");
    } else if (spec.design == tables::Design::case_control && spec.label.empty()) {
      entry.fail(
          path,
          "a label generator makes one sample; the design case-control needs a 'label' column");
    } else if (data.sampler && !(spec.weight + spec.group + spec.cluster + spec.known).empty()) {
      entry.fail(path, "a sampler's rows have no weight, group, cluster or known class");
    } else if (spec.label.empty() != (section_.find("labels") != nullptr)) {
      entry.fail(path, "expected either a 'label' column here or 'labels' in the experiment");
    }
    if (data.sampler && section_.find("labels") == nullptr) {
      entry.fail(path, "a sampler's rows have no labels; expected 'labels' in the experiment");
    }
    return data;
  }

  void read_data() {
    const auto resolve = [&](const Config& entry) {
      const DataEntry data = data_of(entry);
      Config resolved = data.spec.to_config();
      if (data.sampler) resolved.set("sampler", data.sampler->to_config());
      fs::path file = data.spec.file;
      if (file.extension() == ".gz") file.replace_extension();
      return named(resolved, entry,
                   file.empty() ? data.sampler->component->name : file.stem().string());
    };
    for (const auto& [entry, title] : variants("data", "file", resolve)) {
      DataEntry& data = plan_.data.emplace_back(data_of(entry));
      data.title = title;
      data.identity = identity_of(data.sampler);
      if (data.spec.file.empty()) continue;
      const auto source = loaded(data.spec, *entry.find("file"), data.spec.file);
      data.identity += digest(*source.content) +
                       runtime::to_flow_yaml(without(data.spec.to_config(), "file")) + "\n";
      data.table = std::make_shared<tables::Dataset>(tables::read_dataset(source, engine_.pool()));
      check_table(entry, data);
      for (const MethodEntry& method : plan_.methods) fitting::check_study(data.spec, method.spec);
      for (const auto& warning : data.table->warnings) {
        plan_.warnings.push_back(runtime::printable(title.name) + ": " + warning);
      }
    }
  }

  void check_table(const Config& entry, const DataEntry& data) const {
    const tables::Dataset& table = *data.table;
    const auto trial = tables::Encoder::fit(table.features, engine_.pool());
    trial.columns_of(data.spec.class_features);
    trial.columns_of(data.spec.propensity_features);
    const auto positives = std::ranges::count(table.facts.truth, 1.0);
    if (positives == 0 || positives == table.rows) {
      entry.fail("experiment.data.truth", "expected both classes, but every row has the same");
    }
    for (std::int64_t row = 0; row < std::ssize(table.facts.label); ++row) {
      if (table.facts.label[row] <= table.facts.truth[row]) continue;
      entry.fail("experiment.data.label",
                 fmt::format("row {} is labeled, but its true class is negative", row + 1));
    }
  }

  std::shared_ptr<const Spec> generator_of(const Config& entry) const {
    return runtime::resolve(engine_.registry(), without(entry, "name"), PROPENSE_KIND_LABELER,
                            "labels");
  }

  void read_labels() {
    if (section_.find("labels") == nullptr) {
      plan_.labels.push_back({{"observed", "observed"}, "observed\n"});
      return;
    }
    const auto resolve = [&](const Config& entry) {
      if (entry.find("file") == nullptr) {
        const auto generator = generator_of(entry);
        return named(generator->to_config(), entry, generator->component->name);
      }
      entry.expect_keys("experiment.labels", {"file", "name"});
      return named({}, entry, unnamed_file);
    };
    for (const auto& [entry, title] : variants("labels", "use", resolve)) {
      if (const Config* file = entry.find("file")) {
        read_fixed_labels(*file, title);
      } else {
        const auto generator = generator_of(entry);
        plan_.labels.push_back({title, identity_of(generator), generator});
      }
    }
    const auto is_fixed = [](const LabelsEntry& entry) { return !entry.fixed.empty(); };
    if (!std::ranges::all_of(plan_.labels, is_fixed)) return;
    for (const char* key : {"test_fraction", "repeats", "max_rows"}) {
      if (section_.find(key) == nullptr) continue;
      plan_.warnings.push_back(fmt::format(
          "experiment.{} has no effect: labels from a file are run once, on the rows it lists",
          key));
    }
  }

  // One entry for each scenario of the files.
  void read_fixed_labels(const Config& file, const Title& title) {
    const char* path = "experiment.labels.file";
    std::vector<LabelsEntry> scenarios;
    for (const DataEntry& data : plan_.data) {
      if (data.sampler) file.fail(path, "cannot list the rows of a data set that has a sampler");
      std::string name = file.as_text(path);
      constexpr std::string_view placeholder = "{data}";
      if (const auto at = name.find(placeholder); at != std::string::npos) {
        name.replace(at, placeholder.size(), data.title.family);
      }
      const auto source = loaded({.dialect = {.format = tables::Format::csv}}, file, name);
      const std::string content = digest(*source.content);
      const auto labelings = read_labelings(source, data.table->facts.truth, engine_.pool());
      if (scenarios.empty()) {
        for (const auto& labeling : labelings) scenarios.push_back({.identity = labeling.scenario});
      }
      for (LabelsEntry& scenario : scenarios) {
        const auto found =
            std::ranges::find(labelings, scenario.identity, &FixedLabeling::scenario);
        if (found == labelings.end() || labelings.size() != scenarios.size()) {
          file.fail(path, source.source_name() + " has other scenarios than the first data set's");
        }
        scenario.fixed.push_back({*found, content});
      }
    }
    for (LabelsEntry& scenario : scenarios) {
      const std::string prefix = title.name == unnamed_file ? "" : title.name + " ";
      scenario.title = {scenario.identity.empty() ? title.name : prefix + scenario.identity,
                        title.name};
      plan_.labels.push_back(std::move(scenario));
    }
  }

  runtime::Engine& engine_;
  const Config& section_;
  const fs::path& file_;
  Plan& plan_;
  const Config defaults_ = runtime::read_yaml(runtime::Registry::config_file("defaults.yaml"));
  std::map<fs::path, std::string> library_digests_;
};

}  // namespace

Plan Plan::resolve(runtime::Engine& engine, const Config& config, const fs::path& file) {
  Plan plan{.seed = fitting::version_checked_seed(config), .inputs = {file}};
  const Config* section = config.find("experiment");
  if (section == nullptr) config.fail("", "expected the key 'experiment'");
  for (const char* key : {"data", "labels", "method", "propensity", "learner"}) {
    if (const Config* stray = config.find(key)) {
      stray->fail(key,
                  "belongs to a pipeline; an experiment lists its data, labels and methods "
                  "under 'experiment'");
    }
  }
  config.expect_keys("", {"version", "seed", "experiment", "report"});
  if (const Config* report = config.find("report")) plan.report = report->as_boolean("report");
  Planner(engine, *section, file, plan).read();
  return plan;
}

std::vector<std::vector<std::size_t>> Plan::families_of_labels() const {
  std::vector<std::vector<std::size_t>> families;
  for (std::size_t k = 0; k < labels.size(); ++k) {
    const auto family =
        std::ranges::find(families, labels[k].title.family,
                          [&](const auto& members) { return labels[members[0]].title.family; });
    (family != families.end() ? *family : families.emplace_back()).push_back(k);
  }
  return families;
}

}  // namespace propense::experiments
