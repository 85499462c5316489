#include "report/summary_view.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "inference/hidden_list.hpp"
#include "report/column_gaps.hpp"
#include "report/numbers.hpp"
#include "report/summary_text.hpp"
#include "runtime/call.hpp"
#include "tables/cells/words.hpp"

namespace propense::report {
namespace {

View part(const inference::Reading& own) {
  return {{"counts", between(own.hidden, rough)},
          {"shares", between(own.interval, percent)},
          {"is_wide", own.interval.low < own.interval.high}};
}

View part(const inference::Findings::Range& range) {
  return {{"counts", between(range.hidden, rough)},
          {"shares", between(range.ends, percent)},
          {"low", range.low},
          {"high", range.high},
          {"has_one_source", range.low == range.high}};
}

View bias_view(const inference::Summary& summary) {
  const Gaps gaps = gaps_of(summary);
  const auto& test = summary.findings.bias_test;
  const double p = gaps.p_value.value_or(test ? test->p_value : 1);
  return {{"p", p_value(p)},
          {"is_shown", p < 0.05},
          {"is_direct", gaps.p_value.has_value()},
          {"missed", gaps.missed}};
}

View part(const inference::Truth& truth) {
  return {{"prevalence", percent(truth.prevalence)},
          {"is_ranked", !std::isnan(truth.hidden_auc)},
          {"hidden", count(truth.hidden_positives)},
          {"found", count(truth.hidden_found)},
          {"auc", fmt::format("{:.3f}", truth.hidden_auc)}};
}

View part(const inference::Progress::Recall& recall) {
  // A bound is never rounded up.
  const auto down = [](double share) {
    return fmt::format("{:g}%", std::floor(1000 * share + 1e-9) / 10);
  };
  return {{"estimate", down(recall.estimate)},
          {"lower", down(recall.lower)},
          {"target", recall.target > 0 ? fmt::format("{:g}%", 100 * recall.target) : ""},
          {"may_stop", recall.may_stop},
          {"more_rows", recall.more_rows ? count(*recall.more_rows) : ""},
          {"known", count(recall.known)},
          {"unknown", recall.unknown > 0 ? count(recall.unknown) : ""},
          {"checked", count(recall.checked)},
          {"unlabeled", count(recall.unlabeled)}};
}

View part(const inference::Progress& review) {
  View rounds = View::array();
  for (const auto& round : review.rounds) {
    rounds.push_back({{"padded_number", fmt::format("{:<3}", rounds.size() + 1)},
                      {"is_second_look", round.goal == "second_look"},
                      {"drawn", count(round.drawn)},
                      {"checked", count(round.checked)},
                      {"found", count(round.found)},
                      {"unsure", round.unsure > 0 ? count(round.unsure) : ""}});
  }
  View outlook;
  if (const auto& next = review.outlook) {
    outlook = {{"rows", count(next->rows)},
               {"found", between(next->found_interval, count)},
               {"margin", rough(next->margin)},
               {"to_find", runtime::setting("goal", "find")},
               {"to_estimate", runtime::setting("goal", "estimate")}};
  }
  return {{"rounds", rounds},
          {"checked", count(review.checked)},
          {"found", count(review.found)},
          {"remaining", rough(review.remaining)},
          {"counts", between(review.interval, rough)},
          {"unreached", review.unreached > 0 ? count(review.unreached) : ""},
          {"open", review.open > 0 ? count(review.open) : ""},
          {"conflicts", review.conflicts > 0 ? count(review.conflicts) : ""},
          {"recall", part(review.recall)},
          {"outlook", outlook}};
}

View part(const inference::Counts::Value& value) {
  return {{"found", value.found > 0 ? count(value.found) : ""},
          {"missed", count(value.missed)},
          {"amounts", value.interval ? between(*value.interval, count) : ""}};
}

View part(const fitting::SecondLook& look) {
  return {{"rows", count(look.answered_twice)},
          {"kappa", std::isnan(look.kappa) ? "" : fmt::format("{:.2f}", look.kappa)}};
}

template <class Part>
View part(const std::optional<Part>& present) {
  return present ? part(*present) : View();
}

View asked_groups(const inference::Summary& summary) {
  View groups = View::array();
  for (const auto& group : summary.findings.groups) {
    if (!tables::lists(summary.fit.model.spec.data.by, group.column)) continue;
    const auto& ends = group.counts.missed_interval;
    const auto& shares = group.counts.prevalence_interval;
    groups.push_back({{"column", group.column},
                      {"name", group.group},
                      {"labeled", count(group.counts.labeled.total)},
                      {"missed", rough(group.missed())},
                      {"prevalence", percent(group.prevalence())},
                      {"shares", shares ? between(*shares, percent) : ""},
                      {"value", part(group.counts.value)},
                      {"counts", ends ? between(*ends, rough) : ""}});
  }
  return groups;
}

}  // namespace

View view_of(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  const fitting::PipelineSpec& spec = fit.model.spec;
  View view{{"method", spec.method.name},
            {"rows", count(summary.rows)},
            {"labeled", count(summary.labeled)},
            {"case_control", fit.design.is_case_control()},
            {"weighted", fit.has_own_weights()},
            {"has_population", !fit.data.facts.weight.empty()},
            {"by_checks", fit.basis() == fitting::Basis::checks},
            {"by_given", fit.basis() == fitting::Basis::given},
            {"by_assumption", fit.basis() == fitting::Basis::assumption},
            {"only_ranks", inference::only_ranks(fit)},
            {"has_chances", inference::has_chances(fit)},
            {"population", count(fit.level.population)},
            {"labeled_share", percent(fit.level.labeled_share())},
            {"prevalence", percent(fit.level.prevalence())},
            {"hidden", rough(fit.level.hidden)},
            {"label_frequency", percent(fit.level.label_frequency())},
            {"given_frequency", spec.label_frequency ? percent(*spec.label_frequency) : ""},
            {"given_prevalence", nullptr},
            {"sample", nullptr},
            {"checks", nullptr},
            {"has_own_count", summary.findings.has_own_count && !inference::only_ranks(fit)},
            {"own", part(summary.findings.own)},
            {"range", part(summary.findings.range)},
            {"bias", summary.findings.bias_test || (fit.rests_on_checks() && summary.has_findings)
                         ? bias_view(summary)
                         : View()},
            {"review", part(summary.review)},
            {"may_stop", summary.review && summary.review->recall.may_stop},
            {"value", part(summary.findings.counts.value)},
            {"value_column", spec.data.value},
            {"agreement", fit.checks ? part(fit.checks->second_look) : View()},
            {"truth", part(summary.truth)},
            {"asked_groups", asked_groups(summary)}};
  if (const auto& own = summary.findings.own)
    view["own"]["is_given"] = own->basis == "known" && spec.prevalence;
  if (const auto& given = spec.prevalence) {
    view["given_prevalence"] =
        given->low < given->high ? between(*given, percent) : percent(given->low);
  }
  view["cases"] = nullptr;
  if (const auto cases = level_in_cases(fit)) {
    view["cases"] = {{"population", count(cases->population)},
                     {"labeled", count(cases->labeled)},
                     {"hidden", count(cases->hidden)}};
  }
  if (fit.data.sampling) {
    view["sample"] = {{"rows", count(fit.data.rows)},
                      {"labeled", count(std::ranges::count(fit.data.facts.label, 1.0))}};
  }
  if (fit.checks) {
    view["checks"] = {{"rows", count(fit.checks->count())},
                      {"positives", count(fit.checks->count(true))},
                      {"model_prevalence", percent(fit.model_level.prevalence())}};
  }
  return view;
}

std::string recall_statement(const inference::Progress::Recall& recall) {
  return render("{{>recall}}", part(recall), escape_terminal);
}

std::string overview(const inference::Summary& summary) {
  return render("{{>overview}}", view_of(summary), escape_terminal) + "\n";
}

}  // namespace propense::report
