#include <fmt/format.h>

#include "experiments/digest.hpp"
#include "experiments/planning/section.hpp"
#include "fitting/checks.hpp"
#include "runtime/text.hpp"
#include "runtime/yaml.hpp"
#include "tables/encoder.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;

Knowledge knowledge_of(const DataEntry& data) {
  if (data.sampler || !data.spec.truth.empty()) return Knowledge::truth;
  return data.spec.verified.empty() ? Knowledge::labels : Knowledge::verified_rows;
}

void read_verified_rows(const Config& entry, DataEntry& data, Notices& warnings) {
  const tables::Dataset& table = *data.table;
  // Scores would test whether the rows look randomly drawn, and no candidate's may have a say.
  const fitting::Prediction no_opinion{std::vector<double>(table.rows, 0.5), {}, {}};
  fitting::Checks checks(table, fitting::StudyDesign(table.facts, data.spec.design),
                         fitting::draws_in(table), no_opinion, warnings);
  if (checks.count() == 0 || !checks.is_sample) {
    entry.fail("experiment.data.verified",
               "expected a random sample of the unlabeled rows, each verified as yes or no");
  }
  data.answers = std::move(checks.answer);
  data.reach = std::move(checks.reach);
}

DataEntry data_of(const Section& section, const Config& entry) {
  const char* path = "experiment.data";
  DataEntry data{.spec = tables::DataSpec::from_config(entry, path, {"name", "sampler"})};
  if (const Config* sampler = entry.find("sampler")) {
    data.sampler =
        runtime::resolve(section.engine().registry(), *sampler, PROPENSE_KIND_SAMPLER, "sampler");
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
  } else if (data.has_own_labels() ? !runs_own_labels(section)
                                   : section.find("labels") == nullptr) {
    entry.fail(path, fmt::format("expected either a 'label' column here or 'labels' in the "
                                 "experiment{}",
                                 data.has_own_labels() ? "; for both, list 'observed' there" : ""));
  }
  if (data.sampler && (data.has_own_labels() || section.find("labels") == nullptr)) {
    entry.fail(path, "a sampler's rows have no labels; expected 'labels' in the experiment");
  }
  return data;
}

void check_table(const Config& entry, const DataEntry& data, runtime::ThreadPool& pool) {
  const tables::Dataset& table = *data.table;
  const auto trial = tables::Encoder::fit(table.features, pool);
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

}  // namespace

void read_data(const Section& section, Plan& plan) {
  const auto resolve = [&](const Config& entry) {
    const DataEntry data = data_of(section, entry);
    Config resolved = data.spec.to_config();
    if (data.sampler) resolved.set("sampler", data.sampler->to_config());
    std::filesystem::path file = data.spec.file;
    if (file.extension() == ".gz") file.replace_extension();
    return named(resolved, entry,
                 file.empty() ? data.sampler->component->name : file.stem().string());
  };
  for (const auto& [entry, title] : section.variants("data", "file", resolve)) {
    DataEntry& data = plan.data.emplace_back(data_of(section, entry));
    data.title = title;
    data.identity = section.identity_of(data.sampler) +
                    runtime::to_flow_yaml(without(data.spec.to_config(), "file")) + "\n";
    plan.knowledge = knowledge_of(data);
    if (plan.knowledge != knowledge_of(plan.data[0])) {
      entry.fail("experiment.data",
                 "data sets are ranked together, so all need a 'truth' column, or all "
                 "'verified' rows, or all neither");
    }
    if (data.spec.file.empty()) continue;
    const auto source = section.loaded(data.spec, *entry.find("file"), data.spec.file);
    plan.inputs.push_back(source.file);
    data.identity += digest(*source.content);
    if (section.find("review") != nullptr) data.spec = source;  // a study reads its own table
    data.table =
        std::make_shared<tables::Dataset>(tables::read_dataset(source, section.engine().pool()));
    check_table(entry, data, section.engine().pool());
    for (const MethodEntry& method : plan.methods) {
      if (!data.spec.weight.empty()) fitting::require_weights(method.spec);
    }
    auto warnings = data.table->warnings;
    if (!data.spec.verified.empty()) read_verified_rows(entry, data, warnings);
    for (const auto& warning : warnings) {
      plan.warnings.push_back(warning.within(runtime::printable(title.name)));
    }
  }
}

}  // namespace propense::experiments
