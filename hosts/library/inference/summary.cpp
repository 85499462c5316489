#include "inference/summary.hpp"

#include "fitting/scores_csv.hpp"
#include "statistics/metrics.hpp"

namespace propense::inference {
namespace {

Truth against_truth(const fitting::Fit& fit) {
  const auto& truth = fit.data.facts.truth;
  const auto ranking = fitting::hidden_ranking(fit.data.facts.label, fit.scores.p_hidden);
  const auto is_hidden = runtime::select_rows(truth, ranking);
  const auto hidden = std::ranges::count(is_hidden, 1.0);
  const auto& counts = fit.design.counts();
  const auto positives = statistics::product(truth, counts);
  return {statistics::mean(truth, counts),
          hidden,
          std::count(is_hidden.begin(), is_hidden.begin() + hidden, 1.0),
          statistics::auc(runtime::select_rows(fit.scores.p_hidden, ranking), is_hidden),
          statistics::accuracy(fit.scores.p_positive, truth, counts),
          statistics::auc(fit.scores.p_positive, positives, counts)};
}

}  // namespace

Summary summarise(runtime::Engine& engine, const fitting::Fit& fit,
                  std::optional<Findings> earlier) {
  Summary summary{fit, fit.data.rows, std::ranges::count(fit.data.facts.label, 1.0)};
  if (const auto& sampling = fit.data.sampling) {
    summary.rows = sampling->table_rows;
    summary.labeled = sampling->table_labeled;
  }
  if (!fit.data.facts.truth.empty()) summary.truth = against_truth(fit);
  summary.has_findings = earlier || wants_findings(fit.model.spec);
  if (!summary.has_findings) {
    summary.findings.has_own_count = has_own_count(fit);
  } else if (earlier || !fit.model.spec.report) {
    summary.findings = update(engine, fit, std::move(earlier).value_or(Findings()));
  } else {
    summary.findings = investigate(engine, fit);
  }
  summary.warnings = fit.warnings;
  std::ranges::copy(summary.findings.doubts, std::back_inserter(summary.warnings));
  std::ranges::copy(summary.findings.warnings, std::back_inserter(summary.warnings));
  return summary;
}

}  // namespace propense::inference
