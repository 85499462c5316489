#include "experiments/plan.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "experiments/digest.hpp"
#include "fitting/checks.hpp"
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
constexpr const char* own_labels = "observed";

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

// Whether the entry sets `key` to the word truth. Only `prevalence` can be switched off, for
// sweeps.
bool takes_truth(const Config& entry, const std::string& key) {
  const Config* value = entry.find(key);
  if (value == nullptr) return false;
  const std::string word = runtime::lower_case(value->text);
  const bool can_be_none = key == "prevalence";
  if (word == "truth" || (can_be_none && word == "none")) return word == "truth";
  value->fail(
      "experiment.methods." + key,
      fmt::format("expected truth{}, not {}", can_be_none ? " or none" : "", value->described()));
}

Knowledge knowledge_of(const DataEntry& data) {
  if (data.sampler || !data.spec.truth.empty()) return Knowledge::truth;
  return data.spec.verified.empty() ? Knowledge::labels : Knowledge::verified_rows;
}

void read_verified_rows(const Config& entry, DataEntry& data, std::vector<std::string>& warnings) {
  const tables::Dataset& table = *data.table;
  // Scores would test whether the rows look randomly drawn, and no candidate's may have a say.
  const fitting::Prediction no_opinion{std::vector<double>(table.rows, 0.5), {}, {}};
  fitting::Checks checks(table, fitting::Study(table.facts, data.spec.design), no_opinion,
                         warnings);
  if (checks.count() == 0 || !checks.is_sample) {
    entry.fail("experiment.data.verified",
               "expected a random sample of the unlabeled rows, each verified as yes or no");
  }
  data.answers = std::move(checks.answer);
  data.reach = std::move(checks.reach);
}

class Planner {
 public:
  Planner(runtime::Engine& engine, const Config& section, const fs::path& file, Plan& plan)
      : engine_(engine), section_(section), file_(file), plan_(plan) {}

  void read() {
    section_.expect_keys("experiment", {"data", "labels", "methods", "reference", "test_fraction",
                                        "repeats", "max_rows", "folds", "metrics", "predictions"});
    read_design();
    read_methods();
    read_data();
    read_labels();
    read_folds();
    read_reference();
    read_metrics();
    check_names(plan_.data, "data");
    check_names(plan_.labels, "labels");
    check_names(plan_.methods, "methods");
  }

 private:
  void read_design() {
    if (const Config* wanted = section_.find("predictions")) {
      plan_.keeps_predictions = wanted->as_boolean("experiment.predictions");
    }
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

  // A table without the truth is cross-validated, unless the file asks for random splits.
  void read_folds() {
    const bool asks_for_splits =
        section_.find("repeats") != nullptr || section_.find("test_fraction") != nullptr;
    plan_.has_folds = plan_.knowledge != Knowledge::truth && !asks_for_splits;
    const Config* folds = section_.find("folds");
    if (folds == nullptr) return;
    if (asks_for_splits) {
      folds->fail("experiment.folds", "takes the place of repeats and test_fraction; remove those");
    }
    if (std::ranges::any_of(plan_.data, [](const auto& data) { return data.sampler != nullptr; })) {
      folds->fail("experiment.folds", "a sampler makes new rows each time; use repeats");
    }
    plan_.has_folds = true;
    plan_.repeats = count_from(*folds, 2, 100'000);
  }

  // Empty if the experiment has what the metric needs.
  std::string obstacle_to(const Metric& metric) const {
    switch (metric.needs) {
      case Metric::Needs::classes:
        return plan_.knowledge == Knowledge::labels ? "a 'truth' or a 'verified' column" : "";
      case Metric::Needs::propensity:
        return std::ranges::all_of(plan_.labels, &LabelsEntry::is_observed)
                   ? "labels whose true propensity is known"
                   : "";
      case Metric::Needs::reference:
        return plan_.reference ? "" : "a 'reference' method";
      default:
        return "";
    }
  }

  void read_metrics() {
    const char* path = "experiment.metrics";
    const Config* list = section_.find("metrics");
    plan_.lists_metrics = list != nullptr;
    if (list == nullptr) {
      plan_.metrics = default_metrics(plan_.knowledge);
      if (plan_.reference && plan_.knowledge != Knowledge::truth) {
        plan_.metrics.push_back(metric_named("approximation_error"));
      }
      return;
    }
    plan_.metrics.clear();
    for (const std::string& given : list->as_texts(path)) {
      const std::string name = runtime::lower_case(given);
      const Metric* metric = metric_named(name);
      if (metric == nullptr) {
        std::vector<std::string> names(metrics.size());
        std::ranges::transform(metrics, names.begin(), &Metric::name);
        list->fail(path, "there is no metric " + runtime::in_quotes(given) +
                             runtime::suggestion(name, names));
      }
      if (std::ranges::count(plan_.metrics, metric) > 0) {
        list->fail(path, runtime::in_quotes(name) + " is listed twice");
      }
      if (const std::string lacking = obstacle_to(*metric); !lacking.empty()) {
        list->fail(path, fmt::format("'{}' needs {}", name, lacking));
      }
      plan_.metrics.push_back(metric);
    }
    if (plan_.metrics.empty()) list->fail(path, "expected at least one entry");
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
    entry.expect_keys("experiment.methods",
                      {"method", "name", "propensity", "learner", "label", "prevalence"});
    const Config* method = entry.find("method");
    const Config* presets = defaults_.find("experiment_methods");
    if (method != nullptr && presets != nullptr) {
      if (const Config* preset = presets->find(runtime::lower_case(method->text))) {
        entry = runtime::overlaid(named(*preset, {}, preset->key), without(entry, "method"));
      }
    }
    const bool sees_truth = takes_truth(entry, "label");
    const bool knows_prevalence = takes_truth(entry, "prevalence");
    auto spec = fitting::resolve_method(engine_.registry(), entry);
    std::string identity = identity_of(spec.propensity) + identity_of(spec.learner);
    if (sees_truth) identity += "sees the truth\n";
    if (knows_prevalence) {
      const char* path = "experiment.methods.prevalence";
      if (sees_truth) entry.fail(path, "a method that sees the true classes has no use for it");
      if (!spec.can(PROPENSE_CAN_KNOWN_PREVALENCE)) {
        entry.fail(path, runtime::in_quotes(spec.name) +
                             " lacks the capability known_prevalence (see propense plugins list)");
      }
      identity += "knows the prevalence\n";
      spec.name += std::string(" ") + true_prior_mark;
    }
    return {{}, std::move(identity), std::move(spec), sees_truth, knows_prevalence};
  }

  void read_methods() {
    const auto resolve = [&](const Config& entry) { return method_of(entry).spec.to_config(); };
    for (const auto& [entry, title] : variants("methods", "method", resolve)) {
      plan_.methods.emplace_back(method_of(entry)).title = title;
    }
  }

  void read_reference() {
    const bool has_truth = plan_.knowledge == Knowledge::truth;
    const Config* reference = section_.find("reference");
    if (reference == nullptr && has_truth) reference = defaults_.find("reference");
    if (reference != nullptr && runtime::lower_case(reference->text) != "none") {
      plan_.reference = method_of(as_map(*reference, "method"));
    }
    const auto check = [&](const MethodEntry& method, const char* key) {
      if (has_truth || (!method.sees_truth && !method.knows_prevalence)) return;
      section_.find(key)->fail(runtime::child_path("experiment", key),
                               runtime::in_quotes(method.spec.name) +
                                   " needs the true classes, and the data has no 'truth' column");
    };
    for (const MethodEntry& method : plan_.methods) check(method, "methods");
    if (plan_.reference) check(*plan_.reference, "reference");
  }

  // A plugin of that name comes first, as it always did.
  bool names_own_labels(const Config& entry) const {
    const Config* use = entry.is_scalar() ? &entry : entry.find("use");
    return use != nullptr && runtime::lower_case(use->text) == own_labels &&
           engine_.registry().find(own_labels) == nullptr;
  }

  bool runs_own_labels() const {
    const Config* labels = section_.find("labels");
    const auto is_own = [&](const Config& entry) { return names_own_labels(entry); };
    return labels == nullptr ||
           (labels->is_list() ? std::ranges::any_of(labels->items, is_own) : is_own(*labels));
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
      entry.expect_keys(path, {"name", "sampler", "design"});
    } else if (spec.truth.empty() && (data.sampler || !data.has_own_labels())) {
      entry.fail(path, "expected 'truth', the column of true classes in " + spec.source_name() +
                           (data.sampler ? "" : ", or else its 'label' column"));
    } else if (!spec.truth.empty() && !(spec.verified + spec.verified_probability).empty()) {
      entry.fail(path, "verified rows judge a table that has no 'truth'; give one or the other");
    } else if (spec.verified.empty() && !spec.verified_probability.empty()) {
      entry.fail(path, "'verified_probability' needs 'verified', the column of answers");
    } else if (data.sampler && !(spec.weight + spec.group + spec.cluster + spec.known).empty()) {
      entry.fail(path, "a sampler's rows have no weight, group, cluster or known class");
    } else if (data.has_own_labels() ? !runs_own_labels() : section_.find("labels") == nullptr) {
      entry.fail(path,
                 fmt::format("expected either a 'label' column here or 'labels' in the "
                             "experiment{}",
                             data.has_own_labels() ? "; for both, list 'observed' there" : ""));
    }
    if (data.sampler && (data.has_own_labels() || section_.find("labels") == nullptr)) {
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
      data.identity = identity_of(data.sampler) +
                      runtime::to_flow_yaml(without(data.spec.to_config(), "file")) + "\n";
      plan_.knowledge = knowledge_of(data);
      if (plan_.knowledge != knowledge_of(plan_.data[0])) {
        entry.fail("experiment.data",
                   "data sets are ranked together, so all need a 'truth' column, or all "
                   "'verified' rows, or all neither");
      }
      if (data.spec.file.empty()) continue;
      const auto source = loaded(data.spec, *entry.find("file"), data.spec.file);
      data.identity += digest(*source.content);
      data.table = std::make_shared<tables::Dataset>(tables::read_dataset(source, engine_.pool()));
      check_table(entry, data);
      for (const MethodEntry& method : plan_.methods) {
        if (!data.spec.weight.empty()) fitting::require_weights(method.spec);
      }
      auto warnings = data.table->warnings;
      if (!data.spec.verified.empty()) read_verified_rows(entry, data, warnings);
      for (const auto& warning : warnings) {
        plan_.warnings.push_back(runtime::printable(title.name) + ": " + warning);
      }
    }
  }

  void check_table(const Config& entry, const DataEntry& data) const {
    const tables::Dataset& table = *data.table;
    const auto trial = tables::Encoder::fit(table.features, engine_.pool());
    trial.columns_of(data.spec.class_features);
    trial.columns_of(data.spec.propensity_features);
    if (table.facts.truth.empty()) {
      const auto labeled = std::ranges::count(table.facts.label, 1.0);
      if (labeled > 0 && labeled < table.rows) return;
      entry.fail("experiment.data.label", "expected both labeled and unlabeled rows");
    }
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
      plan_.labels.push_back({{own_labels, own_labels}, own_labels});
      return;
    }
    const auto resolve = [&](const Config& entry) {
      if (names_own_labels(entry)) {
        entry.expect_keys("experiment.labels", {"use", "name"});
        return named({}, entry, own_labels);
      }
      if (entry.find("file") == nullptr) {
        const auto generator = generator_of(entry);
        return named(generator->to_config(), entry, generator->component->name);
      }
      entry.expect_keys("experiment.labels", {"file", "name"});
      return named({}, entry, unnamed_file);
    };
    for (const auto& [entry, title] : variants("labels", "use", resolve)) {
      const bool is_own = names_own_labels(entry);
      if (std::ranges::count(plan_.data, is_own, &DataEntry::has_own_labels) == 0) {
        entry.fail("experiment.labels", runtime::in_quotes(title.name) + " is for data sets " +
                                            (is_own ? "with" : "without") +
                                            " a 'label' column, and there is none");
      }
      if (is_own) {
        plan_.labels.push_back({title, own_labels});
      } else if (const Config* file = entry.find("file")) {
        read_fixed_labels(*file, title);
      } else {
        const auto generator = generator_of(entry);
        plan_.labels.push_back({title, identity_of(generator), generator});
      }
    }
    const auto is_fixed = [](const LabelsEntry& entry) { return !entry.fixed.empty(); };
    if (!std::ranges::all_of(plan_.labels, is_fixed)) return;
    for (const char* key : {"test_fraction", "repeats", "max_rows", "folds"}) {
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
    for (std::size_t place = 0; place < plan_.data.size(); ++place) {
      const DataEntry& data = plan_.data[place];
      if (data.has_own_labels()) continue;
      if (data.sampler) file.fail(path, "cannot list the rows of a data set that has a sampler");
      if (data.spec.design == tables::Design::case_control) {
        file.fail(path, "lists one sample; the design case-control needs a generator or a 'label'");
      }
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
        scenario.fixed.resize(plan_.data.size());
        scenario.fixed[place] = {*found, content};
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
