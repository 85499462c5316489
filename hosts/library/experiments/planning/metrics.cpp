#include <fmt/format.h>

#include "experiments/planning/section.hpp"
#include "runtime/text.hpp"

namespace propense::experiments {
namespace {

// Empty if the experiment has what the metric needs.
std::string obstacle_to(const Metric& metric, const Plan& plan) {
  if ((metric.needs == Metric::Needs::review) != plan.review.has_value())
    return plan.review ? "test rows, and a review has none" : "a 'review' section";
  switch (metric.needs) {
    case Metric::Needs::classes:
      return plan.knowledge == Knowledge::labels ? "a 'truth' or a 'verified' column" : "";
    case Metric::Needs::propensity:
      return std::ranges::all_of(plan.labels, &LabelsEntry::is_observed)
                 ? "labels whose true propensity is known"
                 : "";
    case Metric::Needs::reference:
      return plan.reference ? "" : "a 'reference' method";
    default:
      return "";
  }
}

std::vector<std::string> default_names(const Plan& plan) {
  if (plan.review && plan.review->goal == PROPENSE_GOAL_FIND)
    return {"loss", "found", "read_at_recall", "found_unaided", "count_error", "coverage"};
  if (plan.review)
    return {"count_error", "relative_variance", "coverage", "interval_width", "found"};
  if (plan.knowledge == Knowledge::truth)
    return {"accuracy", "propensity_mae", "prior_error", "approximation_error", "auc", "seconds"};
  std::vector<std::string> names{"proxy_auc", "label_log_loss", "seconds"};
  if (plan.knowledge == Knowledge::verified_rows)
    names.insert(names.begin(), {"accuracy", "auc", "brier"});
  if (plan.reference) names.emplace_back("approximation_error");
  return names;
}

}  // namespace

void read_metrics(const Section& section, const std::vector<Metric>& own, Plan& plan) {
  std::vector<Metric> known = built_in_metrics();
  plan.lists_metrics = section.find("metrics") != nullptr;
  if (!plan.lists_metrics) {
    for (const std::string& name : default_names(plan))
      plan.metrics.push_back(*std::ranges::find(known, name, &Metric::name));
    plan.metrics.insert(plan.metrics.end(), own.begin(), own.end());
    return;
  }
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), &Metric::name);
  known.insert(known.end(), own.begin(), own.end());
  for (const std::string& given : section.find("metrics")->as_texts("experiment.metrics")) {
    const std::string name = runtime::lower_case(given);
    const auto metric = std::ranges::find(known, name, &Metric::name);
    if (metric == known.end()) {
      section.fail("metrics", "there is no metric " + runtime::in_quotes(given) +
                                  runtime::suggestion(name, names));
    }
    if (std::ranges::count(plan.metrics, name, &Metric::name) > 0)
      section.fail("metrics", runtime::in_quotes(name) + " is listed twice");
    if (const std::string lacking = obstacle_to(*metric, plan); !lacking.empty())
      section.fail("metrics", fmt::format("'{}' needs {}", name, lacking));
    plan.metrics.push_back(*metric);
  }
  if (plan.metrics.empty()) section.fail("metrics", "expected at least one entry");
}

}  // namespace propense::experiments
