#include "experiments/plan.hpp"

#include <fmt/format.h>

#include <set>

#include "experiments/planning/section.hpp"
#include "fitting/pipeline_spec.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;

std::int64_t count_from(const Config& value, std::int64_t least, std::int64_t most) {
  const std::string path = "experiment." + value.key;
  const std::int64_t count = value.as_integer(path);
  if (count >= least && count <= most) return count;
  value.fail(path, fmt::format("expected a whole number from {} to {}, not {}", least, most,
                               value.described()));
}

void read_design(const Section& section, Plan& plan) {
  if (const Config* wanted = section.find("predictions")) {
    plan.keeps_predictions = wanted->as_boolean("experiment.predictions");
  }
  if (const Config* repeats = section.find("repeats")) {
    plan.repeats = count_from(*repeats, 1, 100'000);
  }
  if (const Config* rows = section.find("max_rows")) {
    plan.max_rows = count_from(*rows, 2, 1'000'000'000);
  }
  if (const Config* top = section.find("top")) plan.top = count_from(*top, 1, 1'000'000'000);
  read_number(section.find("test_fraction"), "experiment", plan.test_fraction,
              "a share above 0 and below 1", [](double share) { return share > 0 && share < 1; });
}

// A table without the truth is cross-validated, unless the file asks for random splits.
void read_folds(const Section& section, Plan& plan) {
  const bool asks_for_splits =
      section.find("repeats") != nullptr || section.find("test_fraction") != nullptr;
  plan.has_folds = plan.knowledge != Knowledge::truth && !asks_for_splits;
  const Config* folds = section.find("folds");
  if (folds == nullptr) return;
  if (asks_for_splits) {
    folds->fail("experiment.folds", "takes the place of repeats and test_fraction; remove those");
  }
  if (std::ranges::any_of(plan.data, [](const auto& data) { return data.sampler != nullptr; })) {
    folds->fail("experiment.folds", "a sampler makes new rows each time; use repeats");
  }
  plan.has_folds = true;
  plan.repeats = count_from(*folds, 2, 100'000);
}

template <class Entry>
void check_names(const Section& section, const std::vector<Entry>& entries, const char* key) {
  std::set<std::string> names;
  for (const Entry& entry : entries) {
    if (names.insert(entry.title.name).second) continue;
    section.fail(key, runtime::in_quotes(entry.title.name) +
                          " is listed twice; remove one, or give it another 'name'");
  }
}

}  // namespace

Plan Plan::resolve(runtime::Engine& engine, const Config& config, const std::filesystem::path& file,
                   const std::vector<Metric>& own_metrics) {
  Plan plan{.seed = fitting::version_checked_seed(config), .inputs = {file}};
  const Config* listed = config.find("experiment");
  if (listed == nullptr) config.fail("", "expected the key 'experiment'");
  for (const char* key : {"data", "labels", "method", "propensity", "learner", "review"}) {
    if (const Config* stray = config.find(key)) {
      stray->fail(key,
                  "belongs to a pipeline; an experiment lists its data, labels, methods and review "
                  "under 'experiment'");
    }
  }
  config.expect_keys("", {"version", "seed", "experiment", "report"});
  if (const Config* report = config.find("report")) plan.report = report->as_boolean("report");
  listed->expect_keys("experiment",
                      {"data", "labels", "methods", "reference", "test_fraction", "repeats",
                       "max_rows", "folds", "metrics", "predictions", "top", "review"});
  const Section section(engine, *listed, file);
  read_design(section, plan);
  read_methods(section, plan);
  read_data(section, plan);
  read_labels(section, plan);
  read_review(section, plan);
  read_folds(section, plan);
  read_reference(section, plan);
  read_metrics(section, own_metrics, plan);
  check_names(section, plan.data, "data");
  check_names(section, plan.labels, "labels");
  check_names(section, plan.methods, plan.review ? "review" : "methods");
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
