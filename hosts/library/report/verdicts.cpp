#include "report/verdicts.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"

namespace propense::report {

std::string counts_between(const statistics::Interval& ends) {
  return markup::between(ends, markup::count);
}

std::string whole_of(const fitting::Fit& fit) {
  if (!fit.data.facts.weight.empty()) return "the population";
  return fit.study.is_case_control() ? "the unlabeled rows" : "the rows";
}

std::string bias_verdict(const inference::Summary& summary) {
  const auto& test = summary.findings.bias_test;
  if (!test) return "may be biased: it could not be tested";
  const std::string p = markup::p_value(test->p_value);
  const bool is_shown = test->p_value < 0.05;
  if (!test->is_direct()) {
    return is_shown
               ? fmt::format("looks biased ({})", p)
               : "may be biased: labels alone miss most biases, and only checked rows can tell";
  }
  if (!is_shown)
    return fmt::format("may be biased: the {} positives that the checks found do not show it ({})",
                       markup::count(static_cast<double>(summary.fit.checks->count(true))), p);
  std::string missed;
  for (const auto& column : test->columns)
    missed += (missed.empty() ? "; missed more often: " : ", ") + column.missed;
  return fmt::format("is biased, by the checked rows ({}){}", p, missed);
}

std::string outlook_of(const inference::Summary& summary) {
  const auto& next = summary.review->outlook;
  if (!next) return "";
  return fmt::format(
      "{} more checks would find about {} with --goal find{}, or narrow what remains to about +/- "
      "{} with --goal estimate",
      markup::count(static_cast<double>(next->rows)), markup::count(next->found),
      summary.fit.checks ? "" : " (if the method's assumption holds)", markup::count(next->margin));
}

std::string sampling_note(const fitting::Fit& fit) {
  return fmt::format(
      "The table was too large to hold, so the fit and its figures rest on a weighted sample of {} "
      "rows, {} of them labeled. Every row was scored and ranked.",
      markup::count(fit.data.rows), markup::count(std::ranges::count(fit.data.facts.label, 1.0)));
}

}  // namespace propense::report
