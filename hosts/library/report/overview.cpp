#include <fmt/format.h>

#include "report/markup.hpp"
#include "report/summary_text.hpp"
#include "report/verdicts.hpp"
#include "runtime/text.hpp"
#include "tables/cells/words.hpp"

namespace propense::report {
namespace {

using namespace markup;

std::string line(std::string_view title, std::string_view content) {
  return fmt::format("  {:<18}{}\n", title, content);
}

std::string estimate_lines(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  std::string share = percent(fit.level.prevalence());
  std::string hidden = "about " + count(fit.level.hidden);
  if (const auto& own = summary.findings.own; own && own->interval.low < own->interval.high) {
    const char* kind = own->basis == "known" && fit.model.spec.prevalence ? "" : "95% interval ";
    share += fmt::format(" ({}{})", kind, between(own->interval));
    hidden += " (" + counts_between(own->hidden) + ")";
  }
  std::string text = line("Prevalence", share) + line("Hidden positives", hidden);
  if (fit.study.is_case_control()) return text;
  return text + line("Label frequency",
                     percent(fit.level.label_frequency()) + " of the positives are labeled");
}

// What is known comes first, and what one assumption adds comes second.
std::string prevalence_lines(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  const auto answers = [&](const char* title, std::string_view remark) {
    return line(title, fmt::format("{} rows, {} of them positive; {}", count(fit.checks->count()),
                                   count(fit.checks->count(true)), remark));
  };
  if (fit.rests_on_checks()) {
    return "By the checked rows:\n" + estimate_lines(summary) +
           answers("Verified", "the model alone said " + percent(fit.model_level.prevalence()));
  }
  const std::string known =
      fit.checks ? answers("Known", "no random sample, so they count only for themselves") : "";
  if (fit.model.spec.gives_level())
    return "By the figure that was given:\n" + estimate_lines(summary) + known;
  std::string text = "Labels alone cannot say how many positives have none.\n";
  if (const auto& range = summary.findings.range) {
    text += line("Range",
                 fmt::format("{} of {} are positive, and {} have no label", between(range->ends),
                             whole_of(fit), counts_between(range->hidden)));
    text += line("", fmt::format("low end: {}; high end: {}", range->low, range->high));
  }
  return text + known + "\nIf the method's assumption holds:\n" + estimate_lines(summary);
}

std::string group_lines(const inference::Summary& summary) {
  std::string text;
  for (const auto& group : summary.findings.groups) {
    if (!tables::lists(summary.fit.model.spec.data.by, group.column)) continue;
    const auto& ends = group.counts.missed_interval;
    text +=
        fmt::format("  {}={}: {} labeled, about {} missed{}\n", runtime::printable(group.column),
                    runtime::printable(group.group), count(group.counts.labeled.total),
                    count(group.missed()), ends ? " (" + counts_between(*ends) + ")" : "");
  }
  if (text.empty()) return "";
  return (summary.fit.rests_on_checks() ? "\nBy group:\n"
                                        : "\nBy group, if the method's assumption holds:\n") +
         text;
}

std::string review_lines(const inference::Summary& summary) {
  const inference::Progress& review = *summary.review;
  std::string text = "\nThe review so far:\n";
  for (std::size_t k = 0; k < review.rounds.size(); ++k) {
    const auto& [goal, drawn, checked, found, unsure] = review.rounds[k];
    text += line(fmt::format("Round {}", k + 1),
                 fmt::format("{} of {} checked, {} found{}", count(checked), count(drawn),
                             count(found), unsure > 0 ? ", " + count(unsure) + " unsure" : ""));
  }
  text += line("Found", fmt::format("{} in {} checks", count(review.found), count(review.checked)));
  text +=
      line("Remaining",
           fmt::format("{}, most likely about {}{}", counts_between(review.interval),
                       count(review.remaining),
                       summary.fit.rests_on_checks() ? "" : " if the method's assumption holds"));
  return review.outlook ? text + line("Next", outlook_of(summary)) : text;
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
      fmt::format("Fitted {} to {} rows, {} of them labeled", fit.model.spec.method.name,
                  count(summary.rows), count(summary.labeled));
  if (fit.study.is_case_control()) {
    text += ": a separate sample of positives.\n";
  } else {
    text += fmt::format(" ({}).\n", percent(fit.level.labeled_share()));
  }
  if (fit.data.sampling) text += sampling_note(fit) + "\n";
  if (fit.has_own_weights()) {
    text +=
        fmt::format("Shares and counts are those of the population of {} that the weights give.\n",
                    count(fit.level.population));
  }
  text += "\n" + prevalence_lines(summary);
  if (summary.findings.bias_test)
    text += "\nLabeling " + runtime::printable(bias_verdict(summary)) + ".\n";
  text += group_lines(summary);
  if (summary.review) text += review_lines(summary);
  return summary.truth ? text + truth_lines(*summary.truth) : text;
}

}  // namespace propense::report
