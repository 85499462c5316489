#include "experiments/caveats.hpp"

#include <fmt/format.h>

#include "experiments/comparison.hpp"

namespace propense::experiments {

std::vector<std::string> caveats_of(const Plan& plan) {
  std::vector<std::string> caveats;
  if (plan.knowledge == Knowledge::verified_rows) {
    caveats.emplace_back(
        "The classes are known only for the labeled and the verified rows. The verified ones stand "
        "for all unlabeled rows, which is right only if they were drawn at random, with equal "
        "chances or with those in verified_probability. No method learned from them.");
  }
  if (plan.knowledge == Knowledge::labels) {
    caveats.emplace_back(
        "No true class is known, so these tables show only which method predicts the labels best. "
        "They cannot show which finds the hidden positives, or has the right prevalence or "
        "propensity: methods that disagree on all three can fit the labels equally well. Verify a "
        "few hundred random rows to compare those.");
  }
  if (std::ranges::count(plan.metrics, metric_named("proxy_auc")) > 0) {
    caveats.emplace_back(
        "Proxy AUC orders methods as the true AUC does only if every positive is as likely to be "
        "labeled. Under biased labels it favours a method that copies the bias.");
  }
  if (std::ranges::any_of(plan.methods, &MethodEntry::knows_prevalence)) {
    caveats.push_back(fmt::format(
        "A method marked {} was told the true share of positives among the training rows, which "
        "the others had to estimate or do without.",
        true_prior_mark));
  }
  const auto rivals = std::ranges::count(plan.methods, false, &MethodEntry::sees_truth);
  if (std::cmp_greater(rivals, most_paired_methods)) {
    caveats.push_back(fmt::format(
        "Where more than {} methods are ranked, each is tested against the best alone, with "
        "Bonferroni's adjustment for all pairs in place of Holm's.",
        most_paired_methods));
  }
  return caveats;
}

}  // namespace propense::experiments
