#include "experiments/caveats.hpp"

#include "experiments/comparison.hpp"

namespace propense::experiments {

Notices caveats_of(const Plan& plan) {
  Notices caveats;
  const auto add = [&](bool applies, const char* code, Notice::Values values = {}) {
    if (applies) caveats.emplace_back(code, std::move(values));
  };
  add(plan.knowledge == Knowledge::verified_rows, "judged_by_verified_rows");
  add(plan.knowledge == Knowledge::labels, "judged_by_labels");
  add(std::ranges::count(plan.metrics, metric_named("proxy_auc")) > 0, "proxy_auc_favours_bias");
  add(std::ranges::any_of(plan.methods, &MethodEntry::knows_prevalence), "told_the_prevalence",
      {{"mark", std::string(true_prior_mark)}});
  const auto rivals = std::ranges::count(plan.methods, false, &MethodEntry::sees_truth);
  add(std::cmp_greater(rivals, most_paired_methods), "tested_against_the_best",
      {{"most", std::int64_t{most_paired_methods}}});
  return caveats;
}

}  // namespace propense::experiments
