#include "report/summary_view.hpp"

#include <nlohmann/json.hpp>

#include "inference/hidden_list.hpp"
#include "report/column_gaps.hpp"
#include "report/summary_text.hpp"
#include "runtime/call.hpp"
#include "tables/cells/words.hpp"

namespace propense::report {
namespace {

View bias_view(const inference::Summary& summary) {
  const auto& test = summary.findings.bias_test;
  if (!test && !(summary.fit.rests_on_checks() && summary.has_findings)) return {};
  const Gaps gaps = gaps_of(summary);
  const double p = gaps.p_value.value_or(test ? test->p_value : 1);
  return {{"p", p},
          {"is_shown", p < 0.05},
          {"is_direct", gaps.p_value.has_value()},
          {"missed", gaps.missed}};
}

View range_view(const inference::Findings::Range& range) {
  return {{"counts", pair_of(range.hidden)},
          {"shares", pair_of(range.ends)},
          {"low", range.low},
          {"high", range.high},
          {"has_one_source", range.low == range.high}};
}

}  // namespace

View view_of(const inference::Reading& reading) {
  return {{"name", reading.name},
          {"meaning", reading.meaning},
          {"share", reading.estimate},
          {"shares", pair_of(reading.interval)},
          {"counts", pair_of(reading.hidden)},
          {"is_wide", reading.interval.low < reading.interval.high}};
}

View view_of(const inference::Summary& summary) {
  const fitting::Fit& fit = summary.fit;
  const fitting::PipelineSpec& spec = fit.model.spec;
  const inference::Findings& findings = summary.findings;
  View view = figures_of(summary);
  for (const char* part : {"cases", "sample", "known", "review", "truth", "value", "groups"})
    view.emplace(part, nullptr);
  view.update({{"case_control", fit.design.is_case_control()},
               {"weighted", fit.has_own_weights()},
               {"has_population", !fit.data.facts.weight.empty()},
               {"is_simulation", static_cast<bool>(spec.labels)},
               {"has_roles", fit.evidence.has_roles()},
               {"by_checks", fit.basis() == fitting::Basis::checks},
               {"by_given", fit.basis() == fitting::Basis::given},
               {"by_assumption", fit.basis() == fitting::Basis::assumption},
               {"only_ranks", inference::only_ranks(fit)},
               {"has_chances", inference::has_chances(fit)},
               {"has_own_count", findings.has_own_count},
               {"may_stop", summary.review && summary.review->recall.may_stop},
               {"labeled_share", fit.level.labeled_share()},
               {"given_frequency", spec.label_frequency.value_or(std::nan(""))},
               {"given_prevalence", pair_of(spec.prevalence)},
               {"value_column", spec.data.value},
               {"to_find", runtime::setting("goal", "find")},
               {"to_estimate", runtime::setting("goal", "estimate")},
               {"checks", view.value("verified", view["known"])},
               {"agreement", agreement_of(fit)},
               {"own", findings.own ? view_of(*findings.own) : View()},
               {"range", findings.range ? range_view(*findings.range) : View()},
               {"bias", bias_view(summary)},
               {"asked_groups", nullptr}});
  if (findings.own) view["own"]["is_given"] = findings.own->basis == "known" && spec.prevalence;
  if (spec.prevalence && spec.prevalence->low == spec.prevalence->high)
    view["given_prevalence"] = spec.prevalence->low;
  for (View& group : std::exchange(view["groups"], {})) {
    group.emplace("value", nullptr);
    if (tables::lists(spec.data.by, group["column"].get<std::string>()))
      view["asked_groups"].push_back(std::move(group));
  }
  for (std::size_t k = 0; summary.review && k < summary.review->rounds.size(); ++k) {
    View& round = view["review"]["history"][k];
    round.update({{"number", k + 1}, {"is_second_look", round["goal"] == "second_look"}});
  }
  return view;
}

std::string overview(const inference::Summary& summary) {
  return render("{{>overview}}", view_of(summary), escape_terminal) + "\n";
}

}  // namespace propense::report
