#include <fmt/core.h>

#include "report/markup.hpp"
#include "report/summary_text.hpp"

namespace propense::report {
namespace {

using namespace markup;

std::string line(std::string_view title, std::string_view content) {
  return fmt::format("  {:<18}{}\n", title, content);
}

std::string prevalence_lines(const inference::Summary& summary) {
  std::string estimate = percent(summary.fit.level.prevalence());
  if (const auto& own = summary.findings.own) {
    estimate += " (95% interval " + between(own->interval) + ")";
  }
  std::string text = line("Prevalence", estimate);
  if (const auto& verified = summary.fit.verified) {
    text += line("Verified", fmt::format("{} rows, {} of them positive; the model alone said {}",
                                         count(verified->rows), count(verified->positives),
                                         percent(verified->model_prevalence)));
  } else if (const auto& range = summary.findings.range) {
    text += line("Range", fmt::format("{} ({}) to {} ({})", percent(range->ends.low), range->low,
                                      percent(range->ends.high), range->high));
  }
  return text;
}

std::string truth_lines(const inference::Truth& truth) {
  std::string text = "\nAgainst the true classes, which the method never saw:\n" +
                     line("Prevalence", percent(truth.prevalence));
  if (std::isnan(truth.hidden_auc)) return text;
  return text + line("Hidden positives",
                     fmt::format("{0}, and {1} of them are among the top {0} (AUC {2:.3f})",
                                 count(truth.hidden_positives), count(truth.hidden_found),
                                 truth.hidden_auc));
}

}  // namespace

std::string overview(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  std::string text =
      fmt::format("Fitted {} to {} rows, {} of them labeled ({}).\n\n", fit.model.spec.method.name,
                  count(fit.data.rows), count(summary.labeled), percent(fit.level.labeled_share()));
  text += prevalence_lines(summary) + line("Hidden positives", "about " + count(fit.level.hidden));
  text += line("Label frequency",
               percent(fit.level.label_frequency()) + " of the positives are labeled");
  if (const auto& test = summary.findings.bias_test) {
    text += line("Labeling",
                 fmt::format("{} ({})", test->p_value < 0.05 ? "looks biased" : "no sign of bias",
                             p_value(test->p_value)));
  }
  return summary.truth ? text + truth_lines(*summary.truth) : text;
}

}  // namespace propense::report
