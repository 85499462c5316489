#include <fmt/format.h>

#include <cmath>

#include "experiments/planning/section.hpp"
#include "fitting/review_spec.hpp"
#include "review/draw.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

using runtime::Config;

bool is_count(double n) { return n >= 1 && n <= 1e9 && n == std::floor(n); }

ReviewPlan review_of(const Config& given) {
  const char* path = "experiment.review";
  given.expect_keys(path, {"goal", "rows", "rounds", "recall", "correctors", "choosers"});
  ReviewPlan review;
  read_number(given.find("rows"), path, review.rows,
              "a number of rows, or a share of the table below 1",
              [](double n) { return is_count(n) || (n > 0 && n < 1); });
  read_number(given.find("recall"), path, review.recall, "a share above 0 and at most 1",
              [](double share) { return share > 0 && share <= 1; });
  if (const Config* goal = given.find("goal")) {
    try {
      review.goal = review::name_of(review::goal_named(goal->text));
    } catch (const InputError& error) {
      goal->fail("experiment.review.goal", error.what());
    }
  }
  review.rounds = review.goal == PROPENSE_GOAL_FIND ? 0 : 1;
  read_number(given.find("rounds"), path, review.rounds, "a whole number from 1", is_count);
  return review;
}

// Each method so far, with each entry of the review's list of this kind of component.
void cross_with(const Section& section, const std::string& kind, Plan& plan) {
  const runtime::Registry& registry = section.engine().registry();
  const std::string path = "experiment.review." + kind + "s";
  const auto spec_of = [&](const Config& entry) {
    return runtime::resolve(registry, without(entry, "name"), kind, path);
  };
  const Config* list = section.find("review")->find(kind + "s");
  if (list == nullptr) return;
  const auto variants = Section::variants(*list, path, "use", [&](const Config& entry) {
    return named(spec_of(entry)->to_config(), entry, spec_of(entry)->component->name);
  });
  std::vector<MethodEntry> crossed;
  for (const MethodEntry& method : plan.methods) {
    // One method that all entries share need not be named in each.
    const bool is_alone = plan.methods.size() == 1 && method.review.items.empty();
    for (const auto& [entry, title] : variants) {
      MethodEntry& own = crossed.emplace_back(method);
      own.review.set(kind, spec_of(entry)->to_config());
      own.title.name = is_alone ? title.name : method.title.name + " + " + title.name;
    }
  }
  plan.methods = std::move(crossed);
}

}  // namespace

void read_review(const Section& section, Plan& plan) {
  const Config* given = section.find("review");
  if (given == nullptr) return;
  plan.review = review_of(*given);
  const auto refuse = [&](bool applies, const char* key, const char* reason) {
    if (applies && section.find(key) != nullptr) section.fail(key, reason);
  };
  for (const char* key : {"test_fraction", "folds", "max_rows", "reference", "predictions", "top"})
    refuse(true, key, "has no use in a review, which works on the whole table");
  for (const DataEntry& data : plan.data) {
    refuse(data.sampler || data.spec.truth.empty(), "data",
           "a review needs a 'file' whose 'truth' column gives the answers, and no sampler");
    refuse(data.spec.design == tables::Design::case_control && !data.has_own_labels(), "data",
           "a review of the design case-control needs the table's own 'label'");
  }
  for (const LabelsEntry& labels : plan.labels)
    refuse(!labels.fixed.empty(), "labels", "a review takes a generator, or a table's own labels");
  for (MethodEntry& method : plan.methods) {
    refuse(method.sees_truth || method.knows_prevalence, "methods",
           "in a review, a method learns the truth only from the answers");
    method.review = Config::map();
  }
  cross_with(section, PROPENSE_KIND_CORRECTOR, plan);
  cross_with(section, PROPENSE_KIND_CHOOSER, plan);
  const auto& [goal, rows, rounds, recall] = *plan.review;
  for (MethodEntry& method : plan.methods) {
    const auto parts =
        fitting::ReviewSpec::resolve(section.engine().registry(), method.review, goal);
    method.of_review = {parts.corrector, parts.chooser};
    method.identity += fmt::format("{} {} {} {} {}\n", goal, rows, rounds, recall, parts.folds);
    for (const auto& part : {parts.corrector, parts.chooser, parts.label_corrector})
      method.identity += section.identity_of(part);
  }
}

}  // namespace propense::experiments
